"""English words that people who ask and people who write manuals use for one another."""

_GROUPS = """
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

SYNONYMS = tuple(tuple(line.split()) for line in _GROUPS.strip().splitlines())
