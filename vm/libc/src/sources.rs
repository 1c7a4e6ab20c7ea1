//! The part of the library that a compiler needs: the headers and the C half.
//!
//! A new file, or a new external symbol in one, is added to the lists at the end.
//! `tests/sandbox/library.rs` checks them against the files and against what the compiler finds.

/// A file of the C half.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Source {
    /// The name for messages and backtraces.
    pub name: &'static str,
    /// The C source.
    pub text: &'static str,
    /// The external functions and variables that it defines.
    pub symbols: &'static [&'static str],
    /// The host's functions that it wraps. A program gets these versions only if it needs the file
    /// for one of its `symbols`.
    pub wrapped: &'static [&'static str],
}

/// The text of a header, named as between `<` and `>`.
pub fn header(name: &str) -> Option<&'static str> {
    HEADERS.iter().find(|&&(known, _)| known == name).map(|&(_, text)| text)
}

/// The names of all headers.
pub fn header_names() -> impl Iterator<Item = &'static str> {
    HEADERS.iter().map(|&(name, _)| name)
}

/// All files of the C half.
pub fn sources() -> &'static [Source] {
    SOURCES
}

/// The file of the C half that defines a function or variable.
pub fn source_of(symbol: &str) -> Option<Source> {
    SOURCES.iter().find(|source| source.symbols.contains(&symbol)).copied()
}

macro_rules! headers {
    ($($name:literal)*) => { &[$(($name, include_str!(concat!("../include/", $name)))),*] };
}

macro_rules! sources {
    ($($name:literal: $($symbol:ident)* $(=> $($wrapped:ident)*)?;)*) => {
        &[$(Source {
            name: concat!("<libc>/", $name),
            text: include_str!(concat!("../c/", $name)),
            symbols: &[$(stringify!($symbol)),*],
            wrapped: &[$($(stringify!($wrapped)),*)?],
        }),*]
    };
}

static HEADERS: &[(&str, &str)] = headers! {
    "alloca.h" "ar.h" "arpa/inet.h" "assert.h" "bits/features.h" "bits/internal.h"
    "bits/locale_type.h" "bits/mbstate.h" "bits/own.h" "bits/regex_program.h" "bits/scheduling.h"
    "bits/seek.h" "bits/status.h" "bits/timespec.h" "bits/types.h" "byteswap.h" "complex.h"
    "ctype.h" "dirent.h" "dlfcn.h" "endian.h" "err.h" "errno.h" "error.h" "fcntl.h" "features.h"
    "fenv.h" "fnmatch.h" "ftw.h" "getopt.h" "glob.h" "grp.h" "iconv.h" "inttypes.h" "langinfo.h"
    "libgen.h" "limits.h" "locale.h" "malloc.h" "math.h" "memory.h" "netdb.h" "netinet/in.h"
    "netinet/tcp.h" "paths.h" "poll.h" "pthread.h" "pwd.h" "regex.h" "sched.h" "search.h"
    "semaphore.h" "setjmp.h" "signal.h" "spawn.h" "stdint.h" "stdio.h" "stdlib.h" "string.h"
    "strings.h" "sys/errno.h" "sys/fcntl.h" "sys/file.h" "sys/ioctl.h" "sys/mman.h" "sys/param.h"
    "sys/poll.h" "sys/random.h" "sys/resource.h" "sys/select.h" "sys/socket.h" "sys/stat.h"
    "sys/statvfs.h" "sys/time.h" "sys/times.h" "sys/types.h" "sys/uio.h" "sys/un.h" "sys/utsname.h"
    "sys/wait.h" "sysexits.h" "syslog.h" "termios.h" "threads.h" "time.h" "uchar.h" "unistd.h"
    "utime.h" "wchar.h" "wctype.h"
};

static SOURCES: &[Source] = sources! {
    "addresses.c": in6addr_any in6addr_loopback inet_addr inet_aton inet_ntoa inet_ntop inet_pton;
    "allocation.c": asprintf getdelim getline posix_memalign reallocarray vasprintf;
    "assert.c": __assert_fail;
    "complex.c":
        cabs cacos cacosh carg casin casinh catan catanh ccos ccosh cexp cimag clog conj cpow cproj
        creal csin csinh csqrt ctan ctanh;
    "complex_widths.c":
        cabsf cabsl cacosf cacoshf cacoshl cacosl cargf cargl casinf casinhf casinhl casinl catanf
        catanhf catanhl catanl ccosf ccoshf ccoshl ccosl cexpf cexpl cimagf cimagl clogf clogl
        conjf conjl cpowf cpowl cprojf cprojl crealf creall csinf csinhf csinhl csinl csqrtf csqrtl
        ctanf ctanhf ctanhl ctanl;
    "ctype.c":
        isalnum isalpha isascii isblank iscntrl isdigit isgraph islower isprint ispunct isspace
        isupper isxdigit toascii tolower toupper;
    "descriptors.c": fcntl flock posix_fadvise readv writev;
    "entropy.c": arc4random arc4random_buf arc4random_uniform getentropy getrandom;
    "environment.c": clearenv environ getenv getpid putenv setenv system unsetenv;
    "exit.c": at_quick_exit atexit exit quick_exit;
    "extensions.c": explicit_bzero getsubopt rawmemchr setbuffer setlinebuf strverscmp swab;
    "fenv.c":
        feclearexcept fegetenv fegetexceptflag fegetround feholdexcept feraiseexcept fesetenv
        fesetexceptflag fesetround fetestexcept feupdateenv;
    "fnmatch.c": fnmatch;
    "folders.c":
        alphasort closedir dirfd fdopendir getcwd opendir readdir readdir_r realpath rewinddir
        scandir seekdir telldir truncate utime;
    "getopt.c": getopt getopt_long optarg opterr optind optopt;
    "glob.c": glob globfree;
    "gnu_messages.c": error error_at_line error_message_count error_print_progname;
    "iconv.c": iconv iconv_close iconv_open;
    "identity.c":
        chown endgrent endpwent fchown getegid geteuid getgid getgrent getgrgid getgrgid_r getgrnam
        getgrnam_r getgroups gethostname getlogin getlogin_r getpgid getpgrp getppid getpwent
        getpwnam getpwnam_r getpwuid getpwuid_r getsid getuid lchown setgrent setpwent uname;
    "in_locale.c":
        isalnum_l isalpha_l isblank_l iscntrl_l isdigit_l isgraph_l islower_l isprint_l ispunct_l
        isspace_l isupper_l iswalnum_l iswalpha_l iswblank_l iswcntrl_l iswctype_l iswdigit_l
        iswgraph_l iswlower_l iswprint_l iswpunct_l iswspace_l iswupper_l iswxdigit_l isxdigit_l
        nl_langinfo_l strcasecmp_l strcoll_l strerror_l strftime_l strncasecmp_l strtod_l strtof_l
        strxfrm_l tolower_l toupper_l towctrans_l towlower_l towupper_l wcscasecmp_l wcscoll_l
        wcsncasecmp_l wcsxfrm_l wctrans_l wctype_l;
    "integers.c": abs div ffs htonl htons imaxabs imaxdiv labs ldiv llabs lldiv ntohl ntohs;
    "langinfo.c": nl_langinfo;
    "locale.c": duplocale freelocale localeconv newlocale setlocale uselocale;
    "mappings.c": mmap msync munmap posix_madvise;
    "memory_streams.c":
        fmemopen open_memstream => fclose fflush fseek fseeko fsetpos rewind setbuf setvbuf;
    "messages.c": err errx verr verrx vwarn vwarnx warn warnx;
    "multibyte.c":
        btowc c16rtomb c32rtomb mblen mbrlen mbrtoc16 mbrtoc32 mbrtowc mbsinit mbsnrtowcs mbsrtowcs
        mbstowcs mbtowc wcrtomb wcsnrtombs wcsrtombs wcstombs wctob wctomb;
    "own.c": __svm_own;
    "path_parts.c": basename dirname;
    "program_name.c": program_invocation_name program_invocation_short_name;
    "random.c":
        drand48 erand48 jrand48 lrand48 mrand48 nrand48 rand rand_r random srand srand48 srandom;
    "readiness.c": poll select;
    "regex_compile.c": regcomp regerror regfree;
    "regex_match.c": regexec;
    "relative_paths.c":
        faccessat fchdir fchmod fchmodat fchownat fstatat futimens linkat mkdirat openat readlinkat
        renameat symlinkat unlinkat utimensat;
    "resources.c": fpathconf getdtablesize getpagesize getrlimit getrusage pathconf sysconf times;
    "search.c": hcreate hdestroy hsearch lfind lsearch tdelete tdestroy tfind tsearch twalk;
    "signal.c":
        __svm_mask_to_save __svm_restore_mask __svm_signal abort kill killpg pthread_sigmask raise
        sigaction sigaddset sigdelset sigemptyset sigfillset sigismember signal sigpending
        sigprocmask sigsuspend sigwait;
    "signal_names.c": psignal strsignal;
    "sort.c": bsearch qsort qsort_r;
    "start.c": _start;
    "streams.c": stderr stdin stdout;
    "strings.c":
        __svm_gnu_strerror_r bcopy bzero gcvt memccpy mempcpy stpncpy strcasestr strcat strdup
        strerror strncat strncpy strndup strpbrk strsep strtok strtok_r strxfrm;
    "strptime.c": strptime;
    "syslog.c": closelog openlog setlogmask syslog vsyslog;
    "temporary.c": mkdtemp mkstemp mktemp tmpnam;
    "thread_data.c":
        __svm_destroy_specifics __svm_pop_cleanup __svm_push_cleanup pthread_getspecific
        pthread_key_create pthread_key_delete pthread_setspecific;
    "thread_locks.c":
        pthread_barrier_destroy pthread_barrier_init pthread_barrier_wait
        pthread_barrierattr_destroy pthread_barrierattr_init pthread_rwlock_destroy
        pthread_rwlock_init pthread_rwlock_rdlock pthread_rwlock_timedrdlock
        pthread_rwlock_timedwrlock pthread_rwlock_tryrdlock pthread_rwlock_trywrlock
        pthread_rwlock_unlock pthread_rwlock_wrlock pthread_rwlockattr_destroy
        pthread_rwlockattr_init pthread_spin_destroy pthread_spin_init pthread_spin_lock
        pthread_spin_trylock pthread_spin_unlock sem_destroy sem_getvalue sem_init sem_post
        sem_timedwait sem_trywait sem_wait;
    "thread_mutexes.c":
        pthread_cond_broadcast pthread_cond_destroy pthread_cond_init pthread_cond_signal
        pthread_cond_timedwait pthread_cond_wait pthread_condattr_destroy pthread_condattr_getclock
        pthread_condattr_init pthread_condattr_setclock pthread_mutex_destroy pthread_mutex_init
        pthread_mutex_lock pthread_mutex_timedlock pthread_mutex_trylock pthread_mutex_unlock
        pthread_mutexattr_destroy pthread_mutexattr_gettype pthread_mutexattr_init
        pthread_mutexattr_settype pthread_once;
    "thread_waits.c":
        __svm_main_thread __svm_wait __svm_wake_all __svm_wake_one pthread_equal pthread_self
        sched_yield;
    "threads.c":
        __svm_thread_local pthread_atfork pthread_attr_destroy pthread_attr_getdetachstate
        pthread_attr_getstacksize pthread_attr_init pthread_attr_setdetachstate
        pthread_attr_setstacksize pthread_cancel pthread_create pthread_detach pthread_exit
        pthread_join pthread_kill pthread_setcancelstate pthread_setcanceltype pthread_testcancel
        => __svm_sleep flockfile funlockfile;
    "threads_c11.c":
        call_once cnd_broadcast cnd_destroy cnd_init cnd_signal cnd_timedwait cnd_wait mtx_destroy
        mtx_init mtx_lock mtx_timedlock mtx_trylock mtx_unlock thrd_create thrd_current thrd_detach
        thrd_equal thrd_exit thrd_join thrd_sleep thrd_yield tss_create tss_delete tss_get tss_set;
    "time.c":
        __svm_shared_fields asctime asctime_r clock clock_getres clock_gettime clock_nanosleep
        difftime gettimeofday gmtime gmtime_r nanosleep sleep time timegm timespec_get usleep;
    "timezone.c":
        __svm_daylight __svm_timezone __svm_tzname ctime ctime_r localtime localtime_r mktime
        strftime tzset;
    "tree_walk.c": ftw nftw;
    "unavailable.c":
        accept alarm bind chroot clock_settime connect dlclose dlerror dlopen dlsym execl execle
        execlp execv execve execvp fexecve fork freeaddrinfo fstatvfs gai_strerror getaddrinfo
        gethostbyaddr gethostbyname getitimer getloadavg getnameinfo getpeername getpriority
        getservbyname getservbyport getsockname getsockopt h_errno ioctl listen mkfifo mkfifoat
        mknod mlock mlockall mprotect munlock munlockall nice pause pclose pipe popen posix_spawn
        posix_spawn_file_actions_addclose posix_spawn_file_actions_adddup2
        posix_spawn_file_actions_addopen posix_spawn_file_actions_destroy
        posix_spawn_file_actions_init posix_spawnattr_destroy posix_spawnattr_init
        posix_spawnattr_setflags posix_spawnattr_setpgroup posix_spawnattr_setsigdefault
        posix_spawnattr_setsigmask posix_spawnp recv recvfrom recvmsg sem_close sem_open sem_unlink
        send sendmsg sendto setegid seteuid setgid setitimer setpgid setpriority setrlimit setsid
        setsockopt setuid shm_open shm_unlink shutdown socket socketpair statvfs tcdrain tcflush
        tcgetattr tcgetpgrp tcsetattr tcsetpgrp ttyname ttyname_r vfork wait waitpid;
    "wctype.c":
        __svm_is_unicode __svm_locales iswalnum iswalpha iswblank iswcntrl iswctype iswdigit
        iswgraph iswlower iswprint iswpunct iswspace iswupper iswxdigit towctrans towlower towupper
        wctrans wctype;
    "wide_streams.c": fgetws fputws getwchar putwchar;
    "wide_strings.c":
        wcscat wcschr wcscmp wcscoll wcscpy wcscspn wcsdup wcsftime wcslen wcsncat wcsncmp wcsncpy
        wcspbrk wcsrchr wcsspn wcsstr wcstok wcsxfrm wmemchr wmemcmp wmemcpy wmemmove wmemset;
    "wide_text.c": wcpcpy wcpncpy wcscasecmp wcsncasecmp wcsnlen wcswidth wcwidth;
};
