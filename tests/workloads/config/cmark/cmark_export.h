/* Nothing needs exporting from a static build. */
#define CMARK_EXPORT
