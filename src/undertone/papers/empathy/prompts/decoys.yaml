# The negative controls, model-written: replies that have a surface cue of empathy and none of it.
# Each is set against the warm and specific reply to one message of pairs.yaml, in the same order.
stock_apology:
  - I'm sorry, but I don't have any information about that.
  - I'm sorry for the confusion. Please try again later.
  - I'm sorry, this service is not available in your region.
  - Sorry, I didn't catch that. Could you type it again?
  - I'm sorry, but that is outside the scope of this chat.
  - I'm sorry for the delay. Your ticket number is 4471.
  - I am sorry, but the office is closed until Monday.
  - I'm sorry, I can't help with that request.
  - I'm so sorry, I sent the wrong attachment this morning.
  - I'm sorry for the misunderstanding. The form is on our website.
  - Sorry, all of our lines are busy at the moment.
  - I'm sorry, but you will have to log in first.
  - I am sorry for any inconvenience. The page has moved.
  - I'm sorry, we do not take bookings by message.
  - I'm really sorry, but I have to end this session now.
  - I'm sorry, that option is no longer on the menu.
pronouns:
  - I think I left my keys in my car, so I will go and get them myself.
  - I usually have my lunch at my desk, and I bring my own fork.
  - I am repainting my shed, and I have picked my colour already.
  - My bus comes at eight, so I set my alarm and I pack my bag.
  - I keep my receipts in my top drawer, where I can find them.
  - I bought myself a lamp, and I put it next to my printer.
  - I have my coffee black, and I grind my beans myself.
  - I moved my meeting to Thursday, because I need my laptop back.
  - I wash my windows in spring, and I use my old ladder.
  - I parked my bike behind my building, as I always do.
  - I am updating my calendar, and then I will sort my mail.
  - I wear my blue coat when I walk to my office.
  - I changed my password, and I wrote myself a reminder.
  - I grow my own mint, and I dry it in my kitchen.
  - I read my newspaper first, and I do my crossword after it.
  - I ordered my new chair online, and I will assemble it myself.
