"""Words that name no subject. A prompt made of these alone asks for the page as a whole.

They are written as `ranking.fold` leaves them. In other languages, rarity does the same job.
"""

_ENGLISH = """
a about all an and any are article as at be been brief briefly by can content contents could
describe did do document does dr entire everything explain extract fetch for from get gist give has
have here how i idea ideas if important in info information into is it its key main me my of on or
overview page please point points read return s say says short should show site so summaries
summarise summarize summary takeaways tell text that the their them there these they this those tl
tldr to us url was we web webpage website were what when where which who whole why will with would
you your
"""
_GERMAN = """
bitte das dem den der des die diese diesen dieser dieses ein eine es fass fasse geht ist seite sie
und von wann warum welche wer wie wo worum wurde zu zusammen zusammenfassen zusammenfassung
"""
_FRENCH_AND_SPANISH = """
ce cette de des du el en est esta esto et la las le les los pagina por que resume resumen resumer
resumez un una une y
"""

FILLER = frozenset((_ENGLISH + _GERMAN + _FRENCH_AND_SPANISH).split())
