"""Writes the text column of a CSV file as numbered rows of UTF-8 CSV, for the demo to load.

Usage: text_column.py FILE ENCODING DELIMITER COLUMN, where COLUMN may be empty.
"""

import csv
import re
import sys

Row = tuple[int, list[str]]  # The number is that of the row's last line.


class Refusal(Exception):
    pass


def read_rows(path: str, encoding: str, delimiter: str) -> list[Row]:
    """Spreadsheets save empty rows and columns too, which are left out."""
    csv.field_size_limit(sys.maxsize)
    # PostgreSQL's WIN1252 and KOI8R are Python's cp1252 and koi8_r.
    codec = re.sub(r"^win(?=\d)", "cp", re.sub(r"^koi8(?=[ru])", "koi8_", encoding.lower()))
    with open(path, encoding=codec, newline="") as file:
        lines = (line.removeprefix("\ufeff") for line in file)
        reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True, strict=True)
        try:
            rows = [(reader.line_num, [cell.strip() for cell in cells]) for cells in reader]
        except csv.Error as error:
            raise Refusal(f"line {reader.line_num}: {error}. Check its quotes and --delimiter.")
    return [row for row in rows if any(row[1])]


def named(cells: list[str]) -> list[int]:
    return [place for place, cell in enumerate(cells) if cell]


def find_named_column(rows: list[Row], name: str) -> tuple[int, int]:
    """A title may be that very word, so rows that fill several cells come first."""
    for header, (line, cells) in sorted(enumerate(rows), key=lambda row: len(named(row[1][1])) < 2):
        places = [p for p in named(cells) if cells[p].casefold() == name.strip().casefold()]
        if len(places) > 1:
            raise Refusal(f'line {line} has two columns named "{name}".')
        if places:
            return header, places[0]
    raise Refusal(f'no column is named "{name}". It starts with {rows[0][1]}. Check --delimiter.')


def find_second_column(rows: list[Row]) -> tuple[int, int]:
    """A title fills one cell, so the header is the first row that fills more."""
    header = next((place for place, row in enumerate(rows) if len(named(row[1])) > 1), 0)
    # pandas leaves its first column without a name.
    if header > 0 and named(rows[header - 1][1]) == [1] and len(rows[header][1]) == 2:
        return header - 1, 1
    line, cells = rows[header]
    places = named(cells)
    for above, title in rows[: max(1, header)]:
        if len(title) == 1 and any(mark in title[0] for mark in ";\t|"):
            raise Refusal(f"line {above} has only the column {title}. Give its --delimiter.")
    if len(places) != 2:
        raise Refusal(f"line {line} has the columns {cells}. Use --column, or --delimiter.")
    is_number = [below[places[0]].isdigit() for _, below in rows[header:] if len(below) > places[0]]
    if is_number[0]:
        raise Refusal(f"line {line} has the columns {cells}, which is no header. Add one.")
    numbers_start_late = is_number[-1] and not is_number[1] and is_number == sorted(is_number)
    names_follow = any(row[0].casefold() == "id" for _, row in rows[header:][:5] if row != cells)
    if numbers_start_late or names_follow:
        raise Refusal(f"line {line} may be a title above the header. Use --column.")
    if all("".join(below[places[1]:]).isdigit() for _, below in rows[header:][1:] or rows):
        raise Refusal(f'the column "{cells[places[1]]}" has only numbers. Use --column.')
    return header, places[1]


def texts_of(rows: list[Row], name: str) -> list[str]:
    if not rows:
        raise Refusal("it is empty.")
    header, column = find_named_column(rows, name) if name else find_second_column(rows)
    names = rows[header][1]
    body = [(line, cells) for line, cells in rows[header:] if cells != names]
    for line, cells in body:
        if len(cells) <= column or any(cells[len(names):]):
            raise Refusal(
                f"line {line} has {len(cells)} columns, but the header has {len(names)}. "
                "Check its quotes and --delimiter."
            )
    if not any(cells[column] for _, cells in body):
        raise Refusal(f'the column "{names[column]}" has no text.')
    return [cells[column] for _, cells in body]


def main(path: str, encoding: str, delimiter: str, name: str) -> None:
    try:
        if len(delimiter) != 1:
            raise Refusal("--delimiter must be one character.")
        texts = texts_of(read_rows(path, encoding, delimiter), name)
    except (UnicodeError, LookupError) as error:
        sys.exit(f"{path}: {error}. Check --encoding.")
    except (Refusal, OSError) as error:
        sys.exit(f"{path}: {error}")
    with open(sys.stdout.fileno(), "w", encoding="utf-8", newline="") as out:
        csv.writer(out, quoting=csv.QUOTE_ALL).writerows(enumerate(texts, 1))


if __name__ == "__main__":
    main(*sys.argv[1:])
