/* Internet addresses as text. */
#ifndef __SVM_ARPA_INET_H
#define __SVM_ARPA_INET_H

#include <netinet/in.h>

int inet_pton(int, const char *__restrict, void *__restrict), inet_aton(const char *, struct in_addr *);
const char *inet_ntop(int, const void *__restrict, char *__restrict, socklen_t);
in_addr_t inet_addr(const char *);
char *inet_ntoa(struct in_addr);

#endif
