"""The names of the months, in the forms that dates use."""

from functools import cache

from webstages.policies.text import caseless

# One language a line, from January. A slash parts the forms of one month.
_NAMES = """
january february march april may june july august september october november december
januar/jänner februar/feber märz/maerz/mrz april mai juni juli august september oktober - dezember
janvier février mars avril mai juin juillet août septembre octobre novembre décembre
enero febrero marzo abril mayo junio julio agosto septiembre/setiembre octubre noviembre diciembre
janeiro fevereiro março abril maio junho julho agosto setembro outubro novembro dezembro
gener febrer març abril maig juny juliol agost setembre octubre novembre desembre
gennaio febbraio marzo aprile maggio giugno luglio agosto settembre ottobre novembre dicembre
januari februari maart/mrt/marts/maret april mei/maj juni juli augustus/augusti/agustus \
- - - desember
ianuarie februarie martie aprilie mai iunie iulie august septembrie octombrie noiembrie decembrie
tammikuuta helmikuuta maaliskuuta huhtikuuta toukokuuta kesäkuuta heinäkuuta elokuuta syyskuuta \
lokakuuta marraskuuta joulukuuta
stycznia/styczeń lutego/luty marca/marzec kwietnia/kwiecień maja czerwca/czerwiec lipca/lipiec \
sierpnia/sierpień września/wrzesień października/październik listopada grudnia/grudzień
ledna února března dubna května června července srpna září října listopadu prosince
januára februára marca apríla mája júna júla augusta septembra októbra novembra decembra
január február március április május június július augusztus szeptember október - -
ocak şubat mart nisan mayıs haziran temmuz ağustos eylül ekim kasım aralık
января/январь февраля/февраль марта апреля/апрель мая/май июня/июнь июля/июль августа \
сентября/сентябрь октября/октябрь ноября/ноябрь декабря/декабрь
січня лютого березня квітня травня червня липня серпня вересня жовтня листопада грудня
ιανουαρίου φεβρουαρίου μαρτίου απριλίου μαΐου ιουνίου ιουλίου αυγούστου σεπτεμβρίου οκτωβρίου \
νοεμβρίου δεκεμβρίου
يناير فبراير مارس أبريل مايو يونيو يوليو أغسطس سبتمبر أكتوبر نوفمبر ديسمبر
"""
# Its October has the name of Polish November, so it counts only where a text is known to be in it.
_CROATIAN = """
siječnja veljače ožujka travnja svibnja lipnja srpnja kolovoza rujna listopada studenoga prosinca
"""
_SHORTEST = 3


def month_number(word: str, language: str = "") -> int | None:
    """From a name, or a start of it that fits only one month, whatever its case and accents."""
    word = caseless(word)
    own = _months(_CROATIAN).get(word) if language == "hr" else None
    return own or _months(_NAMES).get(word)


@cache
def _months(table: str) -> dict[str, int | None]:
    forms = [
        (form, number)
        for line in caseless(table).splitlines()
        for number, names in enumerate(line.split(), 1)
        for form in names.split("/")
    ]
    starts: dict[str, int | None] = {}
    for form, number in forms:
        for end in range(_SHORTEST, len(form)):
            starts[form[:end]] = number if starts.get(form[:end], number) == number else None
    return starts | dict(forms) | {"mar": 3, "cerven": 6}  # Not short for marraskuuta, července.
