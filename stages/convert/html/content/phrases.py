"""What sites write around their content, in many languages, by what it marks.

The model learns each kind mostly from English and German pages, and applies it to all of these.
Words are compared by their first seven letters, which covers most inflections.
"""

from webstages.policies.patterns import regex
from webstages.stages.convert.html.read.tree import Node

# Phrases of up to three words that a block starts with.
OPENINGS = {
    "related": """
        related, read more, read also, read next, also read, see also, also see, more from, more on,
        more in, more like, more stories, more news, more articles, more about, you may also,
        you might, you may like, recommended, most read, most popular, most viewed, popular,
        trending, latest, recent, up next, don t miss, similar, further reading, keep reading,
        continue reading, top stories, watch, must read, other news, editor s, explore more,
        mehr zum, mehr zu, mehr aus, mehr über, mehr von, mehr dazu, mehr lesen, lesen sie,
        lies auch, lies hier, auch lesen, auch interessant, das könnte, das könnten, ähnliche,
        verwandte, weitere, weiterlesen, zum weiterlesen, zum thema, passend, meistgelesen,
        die meistgelesenen, neueste, letzte beiträge, aktuelle, beliebte, empfohlene, empfehlungen,
        siehe auch, schon gelesen, weiterführende, meistdiskutierte, interessante, lesetipp,
        à lire, a lire, lire aussi, lire également, lire la suite, voir aussi, à voir, sur le même,
        vous aimerez, articles liés, articles similaires, les plus lus, dans la même, en savoir,
        pour aller plus, à découvrir, lee también, lea también, leer más, leer también, lee más,
        te puede interesar, le puede interesar, también te, puedes ver, ver también, ver más,
        más sobre, más noticias, más información, noticias relacionadas, lo más, relacionados,
        sigue leyendo, seguir leyendo, mira también, leia também, leia mais, veja também,
        veja mais, saiba mais, mais lidas, leggi anche, leggi tutto, potrebbe interessarti,
        ti potrebbe, articoli correlati, vedi anche, lees ook, lees meer, meer over, gerelateerd,
        bekijk ook, czytaj, przeczytaj, zobacz, polecamy, podobne, więcej, najnowsze, inne artykuły,
        čtěte také, související, läs också, läs mer, læs også, les også, lue myös, olvassa el,
        kapcsolódó, citește și, ilgili, benzer, baca juga, xem thêm, читайте, читать также,
        смотрите также, по теме, похожие, διαβάστε, اقرأ أيضا, إقرأ أيضا, 相关阅读, 相关文章,
        相关新闻, 相关推荐, 推荐阅读, 延伸閱讀, 相關新聞, 関連記事, あわせて読みたい,
        相關文章, 相关内容, 相关报道, 热门, 熱門, 热点, 最新, 猜你喜欢, 为你推荐, 更多, 排行, 精彩,
        関連, おすすめ, 人気, 新着, ランキング, 관련기사, 관련 기사, 많이 본, 인기, 추천, 주요뉴스
    """,
    "filing": """
        tags, tagged, filed under, posted, this entry was, published, updated, last updated,
        last modified, category, categories, topics, keywords, by, written by, about the author,
        author, reporting by, additional reporting, editing by, reading time, min read, views,
        schlagworte, schlagwörter, stichworte, kategorie, themen, veröffentlicht, aktualisiert,
        abgelegt, erstellt, geschrieben, verfasst, dieser beitrag, dieser eintrag, der beitrag,
        dieser artikel, von, autor, autorin, über den autor, über die autorin, lesezeit, markiert,
        stand, publié, mis à jour, mots clés, étiquettes, par, auteur, à propos de, publicado,
        actualizado, atualizado, etiquetas, temas, por, escrito por, pubblicato, aggiornato,
        argomenti, geplaatst, gepubliceerd, door, opublikowano, tagi, publicerad, теги, метки,
        опубликовано, автор, 标签, 作者, 责任编辑, 责编, 编辑, 关键词, 关键字, 发布时间,
        標籤, 責任編輯, タグ, カテゴリー, テーマ, 태그, 입력
    """,
    "credit": """
        photo, photograph, image, picture, credit, source, illustration, screenshot, copyright,
        foto, fotos, bild, bilder, bildquelle, beitragsbild, titelbild, symbolbild, quelle, grafik,
        crédit, imagen, fuente, imagem, fonte, beeld, bron, fot, źródło, фото, источник, 来源, 写真,
        來源, 图片, 出典, 사진, 출처
    """,
    "onward": """
        back, previous, next, return to, go to, home, click here, load more, show more, view all,
        see all, zurück, vorheriger, nächster, nach oben, zur übersicht, startseite, sie sind hier,
        alle, hier geht, retour, précédent, suivant, accueil, volver, anterior, siguiente, inicio,
        voltar, próximo, torna, precedente, successivo, terug, vorige, volgende, powrót, poprzedni,
        następny, назад, главная, 上一篇, 下一篇, 返回, 前の記事, 次の記事, 首页, 当前位置,
        一覧, 이전, 다음, 목록
    """,
    "contact": """
        contact, media contact, press contact, for more information, for further, write to, email,
        kontakt, pressekontakt, ansprechpartner, tel, telefon, e mail, contacto, contato, contatti
    """,
}
# Words anywhere near a block's start.
WORDS = {
    "appeal": """
        newsletter subscribe subscription inbox signup donate donation patreon unsubscribe register
        abonnieren abo anmelden registrieren einloggen spenden spende verpassen verpasse postfach
        abonnez abonner inscrivez infolettre suscríbete suscribirse boletín regístrate assine
        inscreva cadastre iscriviti abbonati nieuwsbrief abonneer subskrybuj prenumerata
        nyhetsbrev nyhedsbrev подпишитесь подписывайтесь рассылка 订阅 購読 구독
        登录 注册 扫码 二维码 ログイン 로그인
    """,
    "sharing": """
        share sharing tweet facebook twitter whatsapp pinterest linkedin instagram telegram follow
        teilen drucken folge folgen partager suivez compartir síguenos siguenos compartilhe siga
        condividi seguici delen volg udostępnij obserwuj sdílet dela paylaş
        поделиться 分享 シェア 공유
    """,
    "comment": """
        comment comments replies reply responses trackback pingback kommentar kommentieren
        leserkommentare commentaire comentario comentário commenti commento reacties reageer
        komentarz komentář kommentarer yorum yorumlar комментарии 评论 評論 回复 留言 コメント 댓글
    """,
    "legal": """
        © copyright reserved cookies cookie privacy disclaimer disclosure affiliate commission getty
        shutterstock unsplash pixabay imago dpa afp reuters istock impressum datenschutz vorbehalten
        provision réservés confidentialité reservados privacidad privacidade riservata riservati
        voorbehouden zastrzeżone prywatności защищены 版权 版權 免责 声明 转载 無断 무단 저작권
    """,
    "advert": """
        advertisement advert ad ads sponsored anzeige werbung publicité publicidad publicidade
        pubblicità advertentie reklama annons annonce реклама 广告 廣告 広告 광고
    """,
}
CUES = {kind: 1 << index for index, kind in enumerate([*OPENINGS, *WORDS])}

_MONTH = "(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)"
DATE = regex(
    rf"(?i)\b(?:19|20)\d\d\b|\d:\d\d|\d[-/.]\d\d?[-/.]\d|\d ?[年月日]|\b{_MONTH}\w{{0,6}}\.? \d"
    rf"|\d {_MONTH}|\b(?:ago|yesterday|today|gestern|heute|vor \d+|il y a|hace|назад)\b|[时天钟]前"
)
"""Whether a line says when, if only roughly."""
RATING = regex(
    r"(?i)(?<![\d.,])\d(?:[.,]\d\d?)?\s?(?:(?:/|out of|von|sur|de|su)\s?(?:5|10)\b(?![./]\d)"
    r"|stars\b|sterne|from \d{1,9} (?:vote|rating|review)|(?<=[.,]\d )\(\d)"
    r"|\brat(?:ing|ed):? \d(?:[.,]\d\d?)?(?![\d.,/-])"
)

_OPENING_CHARS = 64
_FIRST_PIECES = 5
_STEM = regex(r"([^\W\d]{1,7}|[©$€£?|:»@])[^\W\d]*+|[0-9]++")
IDEOGRAPH = regex(r"[\u3000-\u30ff\u3400-\u9fff\uac00-\ud7af\uff00-\uff60]")
_LISTED = _STEM.findall(" ".join([*OPENINGS.values(), *WORDS.values()]))
# Where no spaces part the words, each listed word is one, and so is each other character.
_UNSPACED_WORD = regex("|".join([*(one for one in _LISTED if one >= "\u3000"), IDEOGRAPH.pattern]))
_CUE_OF_OPENING = {
    tuple(_STEM.findall(phrase)): CUES[kind]
    for kind, phrases in OPENINGS.items()
    for phrase in phrases.split(",")
}
_CUE_OF_WORD = {word: CUES[kind] for kind, words in WORDS.items() for word in _STEM.findall(words)}
_CUE_WORDS = frozenset(_CUE_OF_WORD)
_FIRST_WORDS = frozenset(phrase[0] for phrase in _CUE_OF_OPENING)


def first_words(block: Node) -> list[str]:
    """The stems of a block's first words, in lower case. Any number is the empty word."""
    text = opening_text(block)[:_OPENING_CHARS].lower()
    if not text.isascii() and IDEOGRAPH.search(text):
        text = _UNSPACED_WORD.sub(r" \g<0> ", text[: _OPENING_CHARS // 3])
    return _STEM.findall(text)


def cues_of(words: list[str]) -> int:
    """The kinds of phrase among a block's first words, one bit each."""
    cues = 0
    for word in _CUE_WORDS.intersection(words):
        cues |= _CUE_OF_WORD[word]
    if words and words[0] in _FIRST_WORDS:
        for length in (1, 2, 3):
            cues |= _CUE_OF_OPENING.get(tuple(words[:length]), 0)
    return cues


def last_character(block: Node) -> str:
    item: Node | str = block
    while not isinstance(item, str):
        pieces = item.children
        item = pieces[-2 if pieces[-1] == " " and len(pieces) > 1 else -1] if pieces else ""
    return item.rstrip()[-1:]


def opening_text(node: Node) -> str:
    """The start of a block's text, without reading all of it."""
    text = ""
    for item in node.children[:_FIRST_PIECES]:
        text += item.lstrip() if type(item) is str else opening_text(item)
        if len(text) >= _OPENING_CHARS:
            break
        text += " "
    return text
