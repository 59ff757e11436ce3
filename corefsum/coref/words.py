"""The closed classes of English words that the resolvers need."""

import re

WORD = re.compile(r"\w+")


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


FIRST_PERSON = _words("i me my mine myself im ive")
SECOND_PERSON = _words("you your yours yourself u ur ya youre")
HE = _words("he him his himself hes")
SHE = _words("she her hers herself shes")
IT = _words("it its itself")
THEY = _words("they them their theirs themselves")
WE = _words("we us our ours ourselves")
DEMONSTRATIVES = _words("this that these those")
PRONOUN_CLASSES = (FIRST_PERSON, SECOND_PERSON, HE, SHE, IT, THEY, WE, DEMONSTRATIVES)
PRONOUNS = frozenset().union(*PRONOUN_CLASSES)

POSSESSIVES = _words("my your ur his her its our their")
DETERMINERS = _words("the a an") | DEMONSTRATIVES | POSSESSIVES
TITLES = _words("mr mrs ms miss dr prof professor doctor aunt uncle")
CLITICS = _words("s m d t ll ve re")
FUNCTION_WORDS = _words(
    """the a an and or but so if because as than then when while where what who whom which why how
    am is are was were be been being do does did have has had will would shall should can could may
    might must not no yes ok okay oh hi hey hello yeah please thanks sorry well just really very too
    also still now here there to of in on at by for with from about into over after before up down
    out off all some any n ca wo don didn doesn isn aren wasn won haven hasn wouldn couldn lol haha
    get got go going gonna know think want let"""
)

# What anyone may be called, whatever their name.
ROLES = _words(
    """mum mom mummy mommy mama mother dad daddy papa father grandma granny grandpa grandad auntie
    son daughter bro brother sis sister wife husband honey hon hun babe baby darling dear love
    sweetie sweetheart dude man mate buddy pal girl boy guy guys kid sir madam mister lady boss
    coach teacher student nurse patient manager agent customer client caller host guest user
    assistant speaker person interviewer support"""
)
# Words that often open a sentence just before a name, and are no part of it.
OPENERS = _words(
    """ask tell call ring text email meet see saw met remind invite bring take give send say help
    thank poor lucky bye goodbye morning night cheers congrats welcome sure right great good nice
    cool fine wow yep nope maybe perhaps apparently actually anyway only even today yesterday
    tomorrow tonight since unless until hope guess look listen wait"""
)
# Forms of one name, where the spelling does not show it.
_NICKNAMES = _words(
    """robert/bob/bobby william/will/bill/billy richard/dick/rick/ricky thomas/tom/tommy
    james/jim/jimmy/jamie john/jack/johnny edward/ted/teddy/ned theodore/ted/teddy
    michael/mike/mikey/mick david/dave joseph/joe/joey charles/charlie/chuck henry/harry
    anthony/tony andrew/andy nicholas/nick/nicky stephen/steven/steve jacob/jake
    nathan/nathaniel/nate lawrence/larry gabriel/gabe zachary/zack francis/frank
    alexander/alexandra/sasha margaret/maggie/meg/peggy elizabeth/lizzie/betty/libby
    katherine/catherine/kathryn/kate/katie/kathy/cathy/kitty susan/suzanne/sue/susie
    rebecca/becky victoria/vicky sarah/sally dorothy/dot/dottie abigail/abby barbara/barbie
    amanda/mandy nicole/nikki jacqueline/jackie patricia/trish"""
)
NICKNAMES = [frozenset(forms.split("/")) for forms in _NICKNAMES]
