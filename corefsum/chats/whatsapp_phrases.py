"""What WhatsApp writes in a message's place. Only words tell these from speech."""

import re


def _any_of(*patterns: str, around: str = "{}") -> re.Pattern[str]:
    return re.compile(around.format(f"(?:{'|'.join(patterns)})"), re.IGNORECASE)


DELETED = _any_of(
    "this message was deleted( by (an )?admin.{0,60})?|you deleted this message( as admin)?",
    "diese nachricht wurde gelöscht|du hast diese nachricht gelöscht",
    "se eliminó este mensaje|eliminaste este mensaje|este mensaje fue eliminado",
    "ce message a été supprimé|vous avez supprimé ce message",
    "questo messaggio è stato eliminato|hai eliminato questo messaggio",
    "(esta|essa) mensagem foi (apagada|eliminada)|mensagem apagada",
    "(você )?(apagou|eliminou) (esta|essa) mensagem",
    "dit bericht is verwijderd|(u|je) hebt dit bericht verwijderd",
    "bu mesaj silindi|bu mesajı sildiniz",
    "pesan ini (telah )?dihapus|anda (telah )?menghapus pesan ini",
    "(ta )?wiadomość została usunięta|usun(ąłeś|ęłaś) tę wiadomość",
    "(данное|это) сообщение удалено|вы удалили (данное|это) сообщение",
    "tämä viesti (on )?poistett(u|iin)|poistit tämän viestin",
    "det(ta| här) meddelandet? (har raderats|raderades)|du raderade det(ta| här) meddelandet?",
    around=r"(?:🚫 ?)?{}\.?",
)
# The end of a marker such as <This message was edited>, after its opening bracket.
EDITED = _any_of(
    "edited|bearbeitet|editó|editad[oa]|modifié|modificato|bewerkt|düzenlendi|diedit|edytowan",
    "изменено|отредактировано|muokatt|redigera|تعديل|נערכה|已编辑|已編輯|編集",
    around="[^<>]{{0,40}}{}[^<>]{{0,30}}>",
)
ENCRYPTED = _any_of(
    "messages (and calls are|to this (group|chat)( and calls)? are now secured with) end-to-end",
    "nachrichten und anrufe sind ende-zu-ende",
    "los mensajes y las llamadas están cifrados",
    "les messages et les appels sont chiffrés",
    "as mensagens e (as )?(chamadas|ligações) são (protegidas|encriptadas)",
    "i messaggi e le chiamate sono crittografati",
    around="^{}",
)
EVENT = _any_of(
    ".{1,60} ((added|removed) you|pinned a message|is a contact)[.]?$",
    ".{1,60} (created (this |the )?group|changed (the|this) (group|subject)|joined using)",
    "(?!i |we |s?he |they ).{1,40} (left|(added|removed) (?-i:[A-Z+~]).{0,60})$",
    ".{1,60} turned (on|off) disappearing|your security code with|you('re| are) now an admin",
    "you (were added|(un)?blocked this)|(missed )?(group )?(voice|video) call([.,]|$)",
    "du hast .{1,80} (erstellt|geändert|hinzugefügt|entfernt)",
    ".{1,40} hat .{1,60} (hinzugefügt|entfernt)[.]?$",
    "(verpasster )?(sprach|video)anruf([.,]|$)",
)
# A photo or a voice message is a turn, as it is in SAMSum.
ATTACHMENT = _any_of(
    "^<|(omitted|weggelassen|weggelaten|omitid[oa]|ocultad[oa]|absente?|omise?|omess[oa])$"
)
