# The demo finds the text in a CSV file as people save it, or says why it cannot.
use strict;
use warnings;

use IPC::Run;
use Test::More;

my $texts = qq{"1","lost card"\r\n"2","late, parcel"\r\n};
my $rows = qq{7,lost card\n9,"late, parcel"\n};

for (
    [ 'a plain file', "id,body\n$rows", '', $texts ],
    [ 'a title, a mark and empty rows', "\xEF\xBB\xBFTickets,\r\n,\r\nid,body\r\n\n$rows,\n", '', $texts ],
    [ 'a named column', qq{Tickets, March\nday,Body,id\n1,lost card,7\n2,"late, parcel",9\n}, 'body', $texts ],
    [ 'a title that is the name', "Body,\nid,body\n$rows", 'body', $texts ],
    [ 'an index without a name', ",body\n$rows", '', $texts ],
    [ 'semicolons', "id;body\n7;lost card\n9;late, parcel\n", '', $texts ],
    [ 'tabs', "id\tbody\n7\tlost card\n9\tlate, parcel\n", '', $texts ],
    [ 'semicolons below a title with a comma', qq{Tickets, March\n"id";"body";"day"\n7;lost card;1,5\n9;late, parcel;2\n}, 'body', $texts ],
    [ 'semicolons, and a comma in a name', "id;Comment, if any\n7;lost card\n9;late, parcel\n", '', $texts ],
    [ 'tabs, and a comma in a name', "id\tbody\tPrice, EUR\n7\tlost card\t1,5\n9\tlate, parcel\t2\n", 'body', $texts ],
    [ 'commas, and a semicolon in a name', "id,Comment; optional\n$rows", '', $texts ],
    [ 'a name of two lines', qq{id,"What went\nwrong?"\n$rows}, '', $texts ],
    [ 'one column', qq{body\nlost card\n"late, parcel"\n}, 'body', $texts ],
    [ 'a third column', "id,body,day\n7,lost,1\n", '', qr/line 1 has the columns .* --column/ ],
    [ 'no header', $rows, '', qr/a header/ ],
    [ 'an unknown name', "id,body\n$rows", 'text', qr/no column is named "text"/ ],
    [ 'the id last', "body,id\nlost,7\n", '', qr/"id" has no words/ ],
    [ 'missing quotes', "id,body\n7,late, parcel\n", '', qr/line 2: it has 3 columns/ ],
    [ 'another encoding', "id,body\n7,caf\xE9\n", '', qr/--encoding/ ])
{
    my ($description, $content, $column, $expected) = @$_;

    IPC::Run::run([ 'python3', 'scripts/lib/text_column.py', '/dev/stdin', 'UTF8', '', $column ], \$content, \my $out, \my $said);
    ref $expected ? like($said, $expected, $description) : is($out, $expected, $description);
}

done_testing();
