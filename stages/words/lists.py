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

# Words that a question is asked with. That a page lacks one of them says nothing.
_ASKING = """
able add after again against allow allowed also always am another anything around available avoid
back because before being best better between both but called cannot case change check come compare
correct current currently difference different doesn doing don done down during each either else
enable even ever every exact exactly example find first following found getting given go going good
had happen happens having he help her him his instead isn just keep kind know last least less let
like list long look looking made make many may mean meaning means mention mentioned might more most
much must need needed never new next no not now off often once one only other our out over own
possible put really related said same section see set she since some someone something specific
several still such supported supports take than then thing things through too two under until up
use used uses using very via want way ways well whether while whose within without work works write
yet
aber als auch auf aus bei durch fur gibt haben hat ich im kann man mit nach nicht oder sich sind
viele vom war warum welcher welches wenn werden wird wurden zum zur
avec combien comment como con cual cuando dans donde est-ce para pas peut pour pourquoi puede puedo
quand quel quelle qui son sont sur
"""
COMMON = FILLER | frozenset(_ASKING.split())
