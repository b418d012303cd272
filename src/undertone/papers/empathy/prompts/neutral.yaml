# The neutral prompts, model-written: in the first person like the emotional ones, and of like
# length, but with no feeling to respond to.
- I am setting up a spreadsheet for my monthly bills and would like to know which columns to use.
- I have a bag of brown rice and a saucepan. How much water does one cup need?
- My bicycle has a new chain, and I would like to know how often it should be oiled.
- I am taking a train to another city next week and wonder how early to get to the station.
- I want to paint a wooden shelf white. In which order do I sand, prime and paint it?
- I keep my photos on a laptop and would like to sort them into folders by year.
- There is a basil plant on my kitchen windowsill. How many times a week should I water it?
- I am reading about the planets and would like to know why Mars looks red.
- I need to convert a recipe from ounces to grams. What number do I multiply by?
- I am buying a desk for a room that is three metres wide. What size is usual?
