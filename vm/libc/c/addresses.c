/* Internet addresses as text. */
#include <arpa/inet.h>
#include <bits/internal.h>
#include <ctype.h>
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

const struct in6_addr in6addr_any = {{0}}, in6addr_loopback = {{[15] = 1}};

/* One to four numbers in any of C's bases, of which the last fills the remaining bytes. */
int inet_aton(const char *text, struct in_addr *result) {
    unsigned long address = 0;
    for (int bits = 32; bits > 0 && isdigit((unsigned char)*text); bits -= 8) {
        char *end;
        unsigned long part = strtoul(text, &end, 0);
        if (*end != '.') {
            if (part >> bits || (*end && !isspace((unsigned char)*end))) return 0;
            if (result) result->s_addr = htonl((uint32_t)(address | part));
            return 1;
        }
        if (part > 255) return 0;
        address |= part << (bits - 8);
        text = end + 1;
    }
    return 0;
}

in_addr_t inet_addr(const char *text) {
    struct in_addr address;
    return inet_aton(text, &address) ? address.s_addr : INADDR_NONE;
}

static int read_version4(const char *text, unsigned char *bytes) {
    for (int i = 0; i < 4; i++) {
        size_t digits = strspn(text, "0123456789");
        if (digits == 0 || digits > 3 || (digits > 1 && *text == '0') || atoi(text) > 255) return 0;
        if (text[digits] != (i < 3 ? '.' : 0)) return 0;
        bytes[i] = (unsigned char)atoi(text);
        text += digits + 1;
    }
    return 1;
}

static int read_version6(const char *text, unsigned char *bytes) {
    int count = 0, gap = -1;
    if (text[0] == ':' && text[1] == ':') {
        gap = 0;
        text += 2;
    }
    while (*text) {
        size_t digits = strspn(text, "0123456789abcdefABCDEF");
        if (text[digits] == '.') {
            if (count > 12 || !read_version4(text, bytes + count)) return 0;
            count += 4;
            break;
        }
        if (digits == 0 || digits > 4 || count == 16) return 0;
        unsigned long group = strtoul(text, NULL, 16);
        bytes[count++] = (unsigned char)(group >> 8);
        bytes[count++] = (unsigned char)group;
        text += digits;
        if (!*text) break;
        if (*text++ != ':' || !*text) return 0;
        if (*text != ':') continue;
        if (gap >= 0) return 0;
        gap = count;
        text++;
    }
    if (gap < 0 || count == 16) return gap < 0 && count == 16;
    memmove(bytes + gap + 16 - count, bytes + gap, (size_t)(count - gap));
    memset(bytes + gap, 0, (size_t)(16 - count));
    return 1;
}

int inet_pton(int family, const char *text, void *result) {
    unsigned char bytes[16];
    if (family != AF_INET && family != AF_INET6) return fail(EAFNOSUPPORT);
    if (!(family == AF_INET ? read_version4(text, bytes) : read_version6(text, bytes))) return 0;
    memcpy(result, bytes, family == AF_INET ? 4 : 16);
    return 1;
}

static void write_version4(char *text, const unsigned char *bytes) {
    sprintf(text, "%d.%d.%d.%d", bytes[0], bytes[1], bytes[2], bytes[3]);
}

/* The longest run of two or more zero groups is left out (RFC 5952). */
static void write_version6(char *text, const unsigned char *bytes) {
    int groups[8], gap = -1, gap_length = 1;
    for (int i = 0, run = 0; i < 8; i++) {
        groups[i] = bytes[2 * i] << 8 | bytes[2 * i + 1];
        run = groups[i] ? 0 : run + 1;
        if (run > gap_length) {
            gap = i + 1 - run;
            gap_length = run;
        }
    }
    if (gap == 0 && (gap_length == 6 || (gap_length == 5 && groups[5] == 0xffff))) {
        write_version4(stpcpy(text, gap_length == 6 ? "::" : "::ffff:"), bytes + 12);
        return;
    }
    for (int i = 0; i < 8; i++) {
        if (i == gap) {
            text = stpcpy(text, i == 0 ? "::" : ":");
            i += gap_length - 1;
        } else {
            text += sprintf(text, i < 7 ? "%x:" : "%x", groups[i]);
        }
    }
}

const char *inet_ntop(int family, const void *address, char *result, socklen_t size) {
    char text[INET6_ADDRSTRLEN];
    if (family == AF_INET) write_version4(text, address);
    else if (family == AF_INET6) write_version6(text, address);
    else return errno = EAFNOSUPPORT, NULL;
    if (strlen(text) >= size) return errno = ENOSPC, NULL;
    return strcpy(result, text);
}

char *inet_ntoa(struct in_addr address) {
    static char text[INET_ADDRSTRLEN];
    write_version4(text, (unsigned char *)&address);
    return text;
}
