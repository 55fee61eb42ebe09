#!/usr/bin/env bats
# The HTML page, in Chromium. tests/programs/browser.mjs explains the words.
load helper
load formats

setup_file() {
    build act.c
}

browse() {
    needs chromium node
    node "$SOURCE_DIR/tests/programs/browser.mjs" "$@"
}

rows() {
    echo "texts('.grid .name').join() == '$1'"
}

chosen() {
    echo "texts('.detail code') == '$1'"
}

@test "names stay text in the page" {
    hostile -o r.html
    is_printable r.html
    browse r.html holds "texts('.grid .name').join('\\n') == $SHOWN.join('\\n')" \
        holds "!document.querySelector('img, a') && document.scripts.length == 1" \
        holds "texts('h1')[0].includes('</script><img') && document.title.includes('<!--')" \
        key / type '<img' holds "texts('mark') == ${SHOWN}[0]"
}

@test "a large tree is drawn in part, and all of it can be reached" {
    stepwatch -o r.html act begin top many 20000 end top
    browse r.html holds "document.querySelectorAll('*').length < 3000" \
        key / key Enter key End holds "$(chosen 'top/region 19999')" \
        holds "texts('.grid [aria-selected=true] .name') == 'region 19999'" \
        key / type 'n 1234' holds "texts('[role=status]') == '11 of 20,001 regions'"
}
