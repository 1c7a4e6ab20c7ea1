/* Duktape: JavaScript with objects, closures, strings and JSON.  usage: duktape [scale] */
#include "common.h"
#include <duktape.h>

static const char script[] =
    "(function (scale) {"
    "  function fib(n) { return n < 2 ? n : fib(n - 1) + fib(n - 2); }"
    "  var sum = 0;"
    "  for (var round = 0; round < scale; round++) {"
    "    var items = [];"
    "    for (var i = 0; i < 400; i++) items.push({ id: i * 7919 % 1009, name: 'item' + i });"
    "    items.sort(function (a, b) { return a.id - b.id; });"
    "    var text = JSON.stringify(items);"
    "    sum += JSON.parse(text).reduce(function (s, it, i) { return s + it.id * i; }, 0);"
    "    sum += text.replace(/item[0-9]+/g, 'x').split(',').length + fib(19);"
    "  }"
    "  return 'duktape ' + sum;"
    "})";

int main(int argc, char **argv)
{
    duk_context *context = duk_create_heap_default();
    duk_eval_string(context, script);
    duk_push_int(context, scale_argument(argc, argv));
    duk_call(context, 1);
    puts(duk_get_string(context, -1));
    duk_destroy_heap(context);
}
