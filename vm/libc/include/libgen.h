/* The parts of a path. */
#ifndef __SVM_LIBGEN_H
#define __SVM_LIBGEN_H

char *basename(char *), *dirname(char *);

#endif
