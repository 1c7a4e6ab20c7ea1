/* Streams in memory. Each is a `tmpfile`, whose changes are copied to the program's buffer when it is flushed, moved or
   closed. So this file wraps the host's functions that do those things. */
#include <bits/internal.h>
#include <bits/own.h>
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

int __svm_fflush(FILE *), __svm_fclose(FILE *), __svm_fseek(FILE *, long, int), __svm_setvbuf(FILE *, char *, int, size_t);
FILE *__svm_memory_file(const void *contents, size_t size, const char *mode);

struct memory_stream {
    FILE *file;
    char *buffer;
    size_t capacity, length;
    /* Nothing before this has been written since the last copy. */
    size_t unchanged;
    int is_written, owns_buffer;
    /* Where open_memstream reports the buffer and its size. Both are null for fmemopen. */
    char **buffer_place;
    size_t *size_place;
};

/* A stream's pointer is its number, from 1. */
enum { MAX_STREAMS = 256 };
static struct memory_stream *streams[MAX_STREAMS + 1];

static struct memory_stream *find(FILE *file) { return (size_t)file <= MAX_STREAMS ? streams[(size_t)file] : NULL; }

static FILE *attach(struct memory_stream wanted, const char *mode) {
    struct memory_stream *stream = malloc(sizeof *stream);
    wanted.file = stream ? __svm_memory_file(wanted.buffer, wanted.length, mode) : NULL;
    if (!wanted.file) {
        if (wanted.owns_buffer || wanted.buffer_place) free(wanted.buffer);
        free(stream);
        return NULL;
    }
    *stream = wanted;
    streams[(size_t)wanted.file] = stream;
    return wanted.file;
}

FILE *fmemopen(void *buffer, size_t size, const char *mode) {
    struct memory_stream stream = {.buffer = buffer, .capacity = size, .owns_buffer = !buffer};
    if (!buffer && !(stream.buffer = calloc(size + 1, 1))) return NULL;
    stream.is_written = *mode != 'r' || strchr(mode, '+');
    if (*mode == 'r') stream.length = size;
    if (*mode == 'a') stream.unchanged = stream.length = strnlen(stream.buffer, size);
    if (*mode == 'w' && strchr(mode, '+') && size > 0) stream.buffer[0] = 0;
    return attach(stream, mode);
}

FILE *open_memstream(char **buffer, size_t *size) {
    struct memory_stream stream = {.buffer = calloc(1, 1), .capacity = 1, .is_written = 1};
    stream.buffer_place = buffer;
    stream.size_place = size;
    return stream.buffer ? attach(stream, "w") : NULL;
}

static int make_room(struct memory_stream *stream, size_t length) {
    if (length < stream->capacity) return 0;
    char *moved = realloc(stream->buffer, 2 * length);
    if (!moved) return -1;
    stream->buffer = moved;
    stream->capacity = 2 * length;
    return 0;
}

static int copy_changes(struct memory_stream *stream) {
    UNINTERRUPTED;
    int descriptor = fileno(stream->file);
    struct stat status;
    if (__svm_fflush(stream->file) != 0 || fstat(descriptor, &status) != 0) return EOF;
    size_t length = (size_t)status.st_size, position = (size_t)ftell(stream->file);
    if (stream->buffer_place && make_room(stream, length) != 0) return EOF;
    int overflows = length > stream->capacity;
    if (overflows) {
        position = length = stream->capacity;
        ftruncate(descriptor, (off_t)length);
        __svm_fseek(stream->file, 0, SEEK_END);
    }
    size_t first = stream->unchanged < stream->length ? stream->unchanged : stream->length;
    size_t end = length > stream->length || position > length ? length : position;
    if (first < end) pread(descriptor, stream->buffer + first, end - first, (off_t)first);
    if (length > stream->length) stream->buffer[length < stream->capacity ? length : length - 1] = 0;
    stream->length = length;
    stream->unchanged = position;
    if (stream->buffer_place) {
        *stream->buffer_place = stream->buffer;
        *stream->size_place = position < length ? position : length;
    }
    return overflows ? fail(ENOSPC) : 0;
}

static int flush(FILE *file) {
    struct memory_stream *stream = find(file);
    return stream && stream->is_written ? copy_changes(stream) : __svm_fflush(file);
}

int fflush(FILE *file) {
    int result = flush(file);
    for (int number = 1; !file && number <= MAX_STREAMS; number++)
        if (streams[number] && flush(streams[number]->file) != 0) result = EOF;
    return result;
}

int fclose(FILE *file) {
    struct memory_stream *stream = find(file);
    if (!stream) return __svm_fclose(file);
    int result = flush(file);
    if (stream->buffer_place) stream->buffer[*stream->size_place] = 0;
    if (stream->owns_buffer) free(stream->buffer);
    streams[(size_t)file] = NULL;
    free(stream);
    return __svm_fclose(file) | result;
}

static int seek(FILE *file, long offset, int origin) {
    struct memory_stream *stream = find(file);
    if (!stream) return __svm_fseek(file, offset, origin);
    if (flush(file) != 0) return -1;
    long before = ftell(file);
    if (__svm_fseek(file, offset, origin) != 0) return -1;
    size_t position = (size_t)ftell(file);
    if (!stream->buffer_place && position > stream->capacity) {
        __svm_fseek(file, before, SEEK_SET);
        return fail(EINVAL);
    }
    stream->unchanged = position;
    return 0;
}

int fseek(FILE *file, long offset, int origin) { return seek(file, offset, origin); }
int fseeko(FILE *file, off_t offset, int origin) { return seek(file, offset, origin); }
int fsetpos(FILE *file, const fpos_t *position) { return seek(file, position->__offset, SEEK_SET); }

void rewind(FILE *file) {
    seek(file, 0, SEEK_SET);
    clearerr(file);
}

static int set_buffering(FILE *file, int mode) {
    struct memory_stream *stream = find(file);
    if (!stream || !stream->is_written || mode == _IOFBF) return __svm_setvbuf(file, NULL, mode, 0);
    __svm_note("a stream in memory stays buffered: its text arrives when it is flushed");
    return EOF;
}

int setvbuf(FILE *file, char *, int mode, size_t) { return set_buffering(file, mode); }
void setbuf(FILE *file, char *buffer) { set_buffering(file, buffer ? _IOFBF : _IONBF); }
