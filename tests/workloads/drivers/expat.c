/* Expat: parses a document with attributes, entities and namespaces.  usage: expat [scale] */
#include "common.h"
#include <expat.h>

enum { RECORDS = 1500 };

static uint32_t hash = HASH_INIT;

static void start(void *data, const char *name, const char **attributes)
{
    hash = hash * 31 + strlen(name);
    for (; *attributes; attributes++)
        hash = hash * 31 + (*attributes)[0];
}

static void characters(void *data, const char *text, int length) { hash += length; }

int main(int argc, char **argv)
{
    char *document = allocate(RECORDS * 300), *end = document, words[81] = "";
    end += sprintf(end, "<?xml version='1.0'?><shelf xmlns:b='urn:books'>");
    for (int i = 1; i <= RECORDS; i++) {
        fill_text(words, 20 + i % 60, i);
        end += sprintf(end, "<b:book id='%d' tag='t%d &amp; u'><!-- %d --><title>%s &lt;</title>"
                            "<price unit=\"c\">%d</price><sold/></b:book>\n", i, i % 9, i, words, 7 * i);
    }
    end += sprintf(end, "</shelf>");
    for (int round = 0; round < 5 * scale_argument(argc, argv); round++) {
        XML_Parser parser = XML_ParserCreateNS(NULL, '|');
        XML_SetHashSalt(parser, 1);
        XML_SetStartElementHandler(parser, start);
        XML_SetCharacterDataHandler(parser, characters);
        CHECK(XML_Parse(parser, document, end - document, 1) == XML_STATUS_OK);
        XML_ParserFree(parser);
    }
    printf("expat %08" PRIx32 "\n", hash);
}
