"""Writes the text column of a CSV file as numbered rows of UTF-8 CSV, for the demo to load.

Usage: text_column.py FILE ENCODING DELIMITER COLUMN, where the last two may be empty.
"""

import csv
import re
import sys
from itertools import islice
from typing import NamedTuple

MOST_LINES_ABOVE_HEADER = 20


class Refusal(Exception):
    pass


class Header(NamedTuple):
    line: int  # its last
    delimiter: str
    names: list[str]


def read_header(lines: list[str], start: int, delimiter: str) -> Header:
    """Names and messages are full of commas, so the delimiter is what ends the first cell."""
    def split_by(mark: str) -> Header:
        reader = csv.reader(islice(lines, start, None), delimiter=mark, skipinitialspace=True)
        names = [cell.strip() for cell in next(reader)]
        return Header(start + reader.line_num, mark, names)

    headers = map(split_by, delimiter or ",;\t|")
    return min(headers, key=lambda header: (len(header.names) < 2, len("".join(header.names[:1]))))


def places_of(name: str, header: Header) -> list[int]:
    """Without a name, these are all the columns that have one."""
    cells = enumerate(cell.casefold() for cell in header.names)
    return [place for place, cell in cells if cell and name.strip().casefold() in ("", cell)]


def find_column(lines: list[str], delimiter: str, name: str) -> tuple[Header, int]:
    """A title fills only its first cell, so the header is the first line that fills another."""
    top = range(min(len(lines), MOST_LINES_ABOVE_HEADER + 1))
    headers = [read_header(lines, start, delimiter) for start in top]
    headers = [header for header in headers if places_of(name, header)]
    if not headers:
        raise Refusal(f'no column is named "{name}".' if name else "it is empty.")
    header = next((header for header in headers if any(header.names[1:])), headers[0])
    places = places_of(name, header)
    if name and len(places) > 1:
        raise Refusal(f'line {header.line} has two columns named "{name}".')
    if not name and (len(places) > 2 or places == [0] or header.names[places[0]].isdigit()):
        raise Refusal(f"line {header.line} has the columns {header.names}. "
                      "Give the file a header, and name the text's column with --column.")
    return header, places[-1]


def texts_below(lines: list[str], header: Header, column: int) -> list[str]:
    """Spreadsheets save empty rows too, and joined files repeat their header."""
    reader = csv.reader(lines[header.line:], delimiter=header.delimiter, skipinitialspace=True,
                        strict=True)
    width, texts = len(header.names), []
    try:
        for cells in ([cell.strip() for cell in row] for row in reader):
            if not any(cells) or cells == header.names:
                continue
            if len(cells) <= column or any(cells[width:]):
                raise csv.Error(f"it has {len(cells)} columns, but line {header.line} has {width}")
            texts.append(cells[column])
    except csv.Error as error:
        raise Refusal(f"line {header.line + reader.line_num}: {error}. "
                      "Check its quotes, or give --column or --delimiter.")
    if not any(character.isalpha() for text in texts for character in text):
        raise Refusal(f'the column "{header.names[column]}" has no words. Use --column.')
    return [text for text in texts if text]


def main(path: str, encoding: str, delimiter: str, name: str) -> None:
    csv.field_size_limit(sys.maxsize)
    # PostgreSQL's WIN1252 and KOI8R are Python's cp1252 and koi8_r.
    codec = re.sub(r"^win(?=\d)", "cp", re.sub(r"^koi8(?=[ru])", "koi8_", encoding.lower()))
    try:
        if len(delimiter) > 1:
            raise Refusal("--delimiter must be one character.")
        with open(path, encoding=codec, newline="") as file:
            lines = [line.removeprefix("\ufeff") for line in file]
        header, column = find_column(lines, delimiter, name)
        texts = texts_below(lines, header, column)
    except (UnicodeError, LookupError) as error:
        sys.exit(f"{path}: {error}. Check --encoding.")
    except (Refusal, OSError, csv.Error) as error:
        sys.exit(f"{path}: {error}")
    print(f'-- Read {len(texts)} rows of the column "{header.names[column]}".', file=sys.stderr)
    with open(sys.stdout.fileno(), "w", encoding="utf-8", newline="") as out:
        csv.writer(out, quoting=csv.QUOTE_ALL).writerows(enumerate(texts, 1))


if __name__ == "__main__":
    main(*sys.argv[1:])
