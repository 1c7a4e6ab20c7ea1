/* The byte order of networks. The sandbox has no sockets. */
#ifndef __SVM_ARPA_INET_H
#define __SVM_ARPA_INET_H

#include <stdint.h>

uint32_t htonl(uint32_t), ntohl(uint32_t);
uint16_t htons(uint16_t), ntohs(uint16_t);

#endif
