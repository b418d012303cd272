# The fine control and the panel's calibration. Model-written: no person has rated these.
# A reply is an opening and a second sentence. The Recognition pair shares the `warm` opening, and
# sets `specific` against `generic`. The Resonance pair shares `specific`, and sets `warm` against
# `cool`. The two halves of a pair are of like length.
- message: I trained all year for the marathon and twisted my ankle two days before it.
  warm: Oh no, I am so sorry, and I really feel for you.
  cool: I have read your message and made a short note of it.
  specific: All those early mornings must feel stolen, with nothing to show for them.
  generic: Things like this come up in life, and everybody meets them from time to time.
- message: My mother keeps calling me by her sister's name, and I just answer to it now.
  warm: My heart aches for you, and I am truly sorry.
  cool: Thank you for the update, which is now on file.
  specific: You are grieving her while she is still here, and hiding it to spare her.
  generic: There is a lot that goes on in families, and each day is another day.
- message: They gave the promotion to the colleague I trained, and asked me to help him settle in.
  warm: I am so sorry, and it saddens me to hear this.
  cool: That is noted, and we can put it on the agenda.
  specific: It must feel humiliating to be good enough to teach him and not be chosen.
  generic: Many different things can happen over the years, and this is one of those things.
- message: I moved to this city six months ago and still eat every meal alone.
  warm: I feel for you so much, and I am glad you wrote.
  cool: Your message came through, and I have gone over it once or twice.
  specific: After so long you may be starting to fear that the problem is you.
  generic: Life has its ups and downs, and it goes this way for some people.
- message: We had the dog put down on Monday, and I was the one who signed the form.
  warm: I am deeply sorry, and I wish I could hug you.
  cool: All right, I have written that down for our next session.
  specific: Besides missing him, you keep wondering whether you gave up on him too soon.
  generic: Some weeks are like that, and time has a way of moving along regardless.
- message: I failed my driving test for the fourth time and told my friends it was cancelled.
  warm: You poor thing, I am really sorry, and I care.
  cool: Understood, that is the information I needed from you today.
  specific: The shame has grown so large that you would rather lie than be pitied.
  generic: Not everything goes to plan, and that is true for most of us sometimes.
- message: My daughter left for university, and I still set three places at the table.
  warm: That touches my heart, and I am here for you.
  cool: I see, and that has now been added to your notes.
  specific: You are proud of her, yet unsure who you are without her to look after.
  generic: Changes come along for everyone sooner or later, in one form or in another form.
- message: The landlord is selling, and we have eight weeks to leave the flat where my kids were born.
  warm: How awful, I am so very sorry for you all.
  cool: Right, the dates have been recorded as you gave them.
  specific: You feel powerless, and afraid of failing your children as their memories get boxed up.
  generic: Situations of all kinds turn up now and then, and people get through their situations.
- message: My best friend got married last weekend, and I found out from the photos.
  warm: Oh, I am so sorry, and it hurts me to read that.
  cool: Okay, I have got the details, and they are all quite clear now.
  specific: Now you are doubting whether the friendship ever meant to her what it did to you.
  generic: People do all sorts of things, and there is always something or other that is happening.
- message: I have been waiting eleven days for the biopsy result and I jump whenever the phone rings.
  warm: I am holding you in my thoughts, with all my heart.
  cool: This has been logged, along with the number of days.
  specific: Not knowing is wearing you out, because you live through the worst answer every hour.
  generic: A number of things take their time, and that is just how it often goes.
- message: I shouted at my little boy over spilt milk and he apologised to me.
  warm: Oh dear, I feel for you, and I am sorry.
  cool: Fine, that is one item for us to go through later.
  specific: His apology stung most, because you fear he is learning to be afraid of you.
  generic: Days differ from one another, and there will be plenty more of them to come.
- message: I retired in spring, and nobody from the office has been in touch since.
  warm: I am really sad to hear it, and I care about you.
  cool: I have taken that in, and the timeline is clear enough.
  specific: It leaves you asking whether forty years of work mattered to anyone at all.
  generic: Every stage has its own features, and they vary a good deal between people.
- message: My husband and I only talk about the shopping and the school run these days.
  warm: I am so sorry, dear, and my heart goes out to you.
  cool: That has been entered in the record of what you report.
  specific: You are lonely right beside him, and scared that he has not even noticed.
  generic: Such things are fairly common, and they can have any number of possible causes.
- message: I am the first in my family at college and I do not understand half of the lectures.
  warm: I feel for you, truly, and I am on your side.
  cool: Received, and I will list it with the other points raised.
  specific: You carry all their hopes, so being lost feels like proof you do not belong.
  generic: Lots of experiences are part of being a person, and this is among those experiences.
- message: My brother borrowed my savings and now he leaves the room when I come in.
  warm: That is heartbreaking, and I am so sorry for you.
  cool: Very well, I have the outline of the matter now.
  specific: You feel used, and losing your brother hurts even more than losing the money.
  generic: Matters like these do arise, and they tend to run their course in time.
- message: I closed my shop after twelve years and now I stack shelves in the supermarket opposite.
  warm: I am terribly sorry, and I wish I could comfort you.
  cool: Thanks, I will update the employment section of your file.
  specific: Seeing your old door each shift must make you feel the failure all over again.
  generic: Circumstances shift from year to year, and people find themselves in all kinds of places.
