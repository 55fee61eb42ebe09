# What the tests of the formats share.
# shellcheck disable=SC2016,SC2034

# Names that mean something to some format, and what each should be shown as.
NAMES=('</script><img src=x onerror=alert(1)>' '<!--<script>' '=1+1' '-2' '@octocat' ' +x' "'q"
    'a,b;c "d"' 'a|b' 'a\|b' '`code` ``' '**bold** _it_ ~~x~~ &amp;' '[l](http://example.org)'
    $'line\nbreak\r' $'\e[31mred' $'\xff\xc3' $'\xe2\x80\xaeevil' 'step 2' 'end\' '日本語 🙂')
SHOWN='["</script><img src=x onerror=alert(1)>", "<!--<script>", "=1+1", "-2", "@octocat", " +x",
    "\u0027q", "a,b;c \"d\"", "a|b", "a\\|b", "`code` ``", "**bold** _it_ ~~x~~ &amp;",
    "[l](http://example.org)", "line\\nbreak\\x0D", "\\x1B[31mred", "\\xFF\\xC3",
    "\\xE2\\x80\\xAEevil", "step 2", "end\\", "日本語 🙂"]'

# hostile OPTION...: a run with each of those as a region, a unit of work, a note and an argument.
hostile() {
    local name words=()
    for name in "${NAMES[@]}"; do
        words+=(end "$name" begin "$name" sleep 1 work "$name" end "$name")
    done
    stepwatch --all "$@" act "${words[@]}"
}

# is_printable FILE: it is UTF-8, with no control character but the newline.
is_printable() {
    iconv -f UTF-8 -t UTF-8 "$1" >/dev/null && ! LC_ALL=C grep -a '[[:cntrl:]]' "$1"
}

# Lines of HTML text as a JSON array.
unescape() {
    sed 's/&lt;/</g; s/&gt;/>/g; s/&quot;/"/g; s/&amp;/\&/g' | jq -Rn '[inputs]'
}
