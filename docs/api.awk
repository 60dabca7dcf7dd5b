# Turns the public headers into one Markdown page: comments become prose, declarations code.
BEGIN { print "# The C interface\n\nMade from the headers." }
function close_code() { if (in_code) print "```"; in_code = 0; blank = 0 }
FNR == 1 { close_code(); name = FILENAME; sub(/.*include\//, "", name); print "\n## " name }
/^#(ifndef RIEMOPT|define RIEMOPT|include|endif)/ || /^RO_(BEGIN|END)_API/ { next }
/^\/\*/ { close_code(); print ""; in_comment = 1 }
in_comment {
    in_comment = !sub(/ ?\*\/$/, "")
    sub(/^(\/\*| \*) ?/, "")
    if (!/^    /) gsub(/[*<]/, "\\\\&")
    print
    next
}
/^$/ { blank = in_code; next }
{
    if (!in_code) print "\n```"; else if (blank) print ""
    in_code = 1; blank = 0
    print
}
END { close_code() }
