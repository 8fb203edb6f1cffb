"""Stop words and synonyms, written as `fold` leaves them.

Most are English. In other languages, rarity does the job of stop words.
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
"""Words that name no subject. A prompt made of these alone asks for the page as a whole."""

_ASKS_FOR_SUMMARY = """
everything gist overview recap resumen resumer resumez summaries summarise summarize summary
takeaways tl tldr zusammenfassen zusammenfassung
"""
ASKS_FOR_SUMMARY = frozenset(_ASKS_FOR_SUMMARY.split())
"""Words of a prompt that no single passage answers."""

_MANUAL_SUBJECTS = """
content contents document extract fetch info key main page point points read return short show text
url web all
"""
SITE_FILLER = FILLER.difference(_MANUAL_SUBJECTS.split())
"""The filler of a question to a site. A manual may well be about a "key" or a "page"."""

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
"""Words that a question is asked with. That a page lacks one of them says nothing."""

_FRAMING = """
able after all already also although always am another anything aren because before being both
but cannot couldn didn doesn doing don done each either else even ever every going gets getting
given gives got had happen happens having haven he her him his instead isn just let like ll m
make makes many may might mine more much must need needs no not once one ones only other our
out over own put re really same see seem seems several she so some someone something sometimes
still such t take than then thing things through too try trying up use used uses using ve very
via want wants wasn way ways whenever whether while without won work works yet
"""
FRAMING = frozenset(_FRAMING.split())
"""Words that frame a question. Unlike filler, they can be a subject, so they count a little."""

_SYNONYMS = """
add append insert
allow permit accept
argument parameter
auth authentication login credential
automatic auto automatically
begin start launch
big large size long length
block lock wait
boolean bool true false
change modify alter update edit
check test verify validate
choose select pick
combine merge join concatenate
compare comparison difference diff
concurrent parallel simultaneous
config configuration configure setting
copy duplicate clone
crash segfault fault abort
create make build generate
current now
database db
delete remove drop strip erase discard
dict dictionary mapping
directory folder dir
disable off prevent suppress
disk drive storage filesystem
enable activate
error exception failure fail
execute run invoke
fast quick speed performance faster
find search locate lookup
flag option switch
function method routine
get fetch retrieve obtain
hide conceal
id identifier
ignore skip exclude omit
image picture photo
install setup
keep preserve retain persist
kill terminate cancel
limit maximum max most restrict
list array sequence
load import
memory ram
message notification
minimum min least
need require must
number count
old previous earlier
order sort rank
password passphrase secret
permission privilege access
price cost pricing fee
print show display output
quit exit stop halt
refuse reject deny forbid
repo repository
retry repeat again
return result
revert undo rollback
row record
same identical equal
save store write
send emit transmit
slow performance
space whitespace blank
string text
timeout expire expiry
trace traceback backtrace
user account role
"""
SYNONYMS = tuple(tuple(line.split()) for line in _SYNONYMS.strip().splitlines())
"""Groups of words that people who ask and people who write manuals use for one another."""
