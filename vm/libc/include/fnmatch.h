/* Matching a name against a pattern of the shell. */
#ifndef __SVM_FNMATCH_H
#define __SVM_FNMATCH_H

#define FNM_NOMATCH 1
#define FNM_PATHNAME 1
#define FNM_NOESCAPE 2
#define FNM_PERIOD 4
#define FNM_LEADING_DIR 8
#define FNM_CASEFOLD 16

int fnmatch(const char *, const char *, int);

#endif
