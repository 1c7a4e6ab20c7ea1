/* The options of TCP. */
#ifndef __SVM_NETINET_TCP_H
#define __SVM_NETINET_TCP_H

#define TCP_NODELAY 1

#endif
