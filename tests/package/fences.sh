# shellcheck shell=sh
# fences LANGUAGE FOLDER PAGE...: writes each code block of that language to FOLDER/PAGE-LINE.LANGUAGE.
fences() {
    language=$1 folder=$2
    shift 2
    awk -v language="$language" -v folder="$folder" '
        /^```/ && file { close(file); file = ""; next }
        $0 == "```" language {
            page = FILENAME; sub(/.*\//, "", page); sub(/\.md$/, "", page)
            file = folder "/" page "-" FNR "." language; next
        }
        file { print > file }' "$@"
}
