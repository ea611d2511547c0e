"""The titles under which rosters and LMS sheets describe a student."""

from .people import Person, safe_name, split_name
from .tables import Table, squash

# In order of preference. Case, spaces and punctuation do not matter.
OPTIONAL_IDS = ("ID number", "Индивидуальный номер", "ID-Nummer", "SIS User ID")
IDS = (
    *("ID", "Student ID", "Student number", "Student no", "Matrikelnummer"),
    *("Номер зачётки", "Номер зачётной книжки", "Номер студенческого билета", "Идентификатор"),
    *OPTIONAL_IDS,
    *("Username", "Login", "Login ID", "SIS Login ID", "User ID", "NetID"),
    *("Логин", "Anmeldename"),
)
EMAIL = (
    *("Email", "Email address", "Mail", "E-Mail-Adresse"),
    *("Адрес электронной почты", "Электронная почта", "Эл. почта", "Почта"),
)
FIRST = ("First name", "First", "Given name", "Forename", "Имя", "Vorname")
LAST = ("Last name", "Last", "Surname", "Family name", "Фамилия", "Nachname")
FULL = (
    *("Full name", "Name", "Student", "Student name", "Vollständiger Name"),
    *("ФИО", "Полное имя", "Студент"),
)


def read_person(table: Table, row: int, canvas: int | None = None) -> Person:
    """`canvas` is the column of Canvas's own numbers, in its gradebook."""

    def under(*titles: str) -> str:
        return table.cell(row, table.column(*titles))

    first, last, full = under(*FIRST), under(*LAST), under(*FULL)
    if not (first and last) and full:
        if last and not first and squash(last) not in squash(full):  # Name, Surname
            first = full
        elif first and squash(first) not in squash(full):  # Vorname, Name
            last = full
        elif under("ФИО"):
            last, _, first = full.partition(" ")
        else:
            first, last = split_name(full)
    aliases = [table.cell(row, column) for column in table.columns(*IDS) if column != canvas]
    user = table.cell(row, canvas) or under("lms_user_id", "Canvas ID", "Canvas user ID")
    return Person(
        first=safe_name(first),
        last=safe_name(last),
        email=safe_name(under(*EMAIL)),
        canvas=user.removesuffix(".0"),  # as a program that took it for a number saves it
        aliases=list(filter(None, aliases)),
    )
