from .api import Resolution as Resolution
from .api import resolve as resolve
from .api import summarize as summarize
from .chats.dialogues import as_dialogue as as_dialogue
from .chats.dialogues import read_dialogues as read_dialogues
from .data.dialogue import Dialogue as Dialogue
from .data.dialogue import Turn as Turn
from .errors import CorefsumError as CorefsumError
from .inference.notes import Note as Note
from .inference.summary import Summary as Summary
from .settings import Settings as Settings
from .storage import home as home

__version__: str
