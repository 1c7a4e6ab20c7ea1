/* The driver does not ask for the version. */
#define CMARK_VERSION 0
#define CMARK_VERSION_STRING ""
