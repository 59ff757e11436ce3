"""What apps write in a message's place. Only words tell these from speech."""

import re

from corefsum.chats.lines import Message


def _any_of(*patterns: str, around: str = "{}") -> re.Pattern[str]:
    return re.compile(around.format(f"(?:{'|'.join(patterns)})"), re.IGNORECASE)


# WhatsApp's, down to ATTACHMENT.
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
REACTION = _any_of(  # Zoom's and Meta's
    r'reacted to ["“].*["”] with \S+|removed an? \S+ reaction from ["“].*["”]',
    r"(.{1,40} )?reacted \S+ to your message|liked a message",
)
DISCORD_EVENT = re.compile(
    r"(Pinned a message|Started a (call( that lasted .{1,30})?|thread)|Joined the server"
    r"|Changed the channel (icon|name)|(Added|Removed) (a recipient|.{1,40} (to|from) the group)"
    r"|Left the group)\.|Changed the channel name: .*"
)
REPLY = re.compile(r'(Replying to ["“].{0,80}?["”]:?|\[In reply to .{1,80}?\])(\s+|$)')
FORWARDED = re.compile(r"\[Forwarded from (\S.{0,80}?)\]\s*(.+)")


def as_speech(message: Message) -> Message:
    """A message of any other app, without what the app wrote."""
    speaker, text, time, _ = message
    if speaker and not text:
        return Message("", "", time, "wordless message")
    if REACTION.fullmatch(text[:200]):
        return Message("", "", time, "reaction")
    if DISCORD_EVENT.fullmatch(text):
        return Message("", "", time, "system notice")
    if quote := REPLY.match(text):
        return Message(speaker, text[quote.end() :], time, "quoted message")
    if forwarded := FORWARDED.fullmatch(text):
        return Message(forwarded[1], forwarded[2], time, "forwarder's name")
    return message._replace(text=text.replace(" (edited)", "")) if "(" in text else message
