AC_INIT([example], [1])
AC_CONFIG_HEADERS([config.h])
AC_PROG_CC
AC_PROG_CPP
AC_USE_SYSTEM_EXTENSIONS
AC_C_INLINE
AC_C_RESTRICT
AC_C_BIGENDIAN
AC_SYS_LARGEFILE
AC_CHECK_HEADERS([pthread.h no_such_header.h])
AC_CHECK_FUNCS([strdup memcpy no_such_function])
AC_CHECK_DECLS([strndup, no_such_function])
AC_CHECK_MEMBERS([struct stat.st_mtim, struct stat.no_such_member])
AC_CHECK_TYPES([ssize_t, no_such_type])
AC_CHECK_SIZEOF([long double])
AC_SEARCH_LIBS([hypot], [m])
AC_FUNC_ALLOCA
AC_OUTPUT
