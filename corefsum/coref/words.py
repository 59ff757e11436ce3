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
