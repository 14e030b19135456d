AC_PREREQ([2.69])
AC_INIT([mxengine], [0.1.0])
AC_CONFIG_SRCDIR([src/mxengine.h])

dnl autoreconf's helper files go under build/, but it cannot make a directory two levels deep by itself.
m4_syscmd([mkdir -p build/aux build/m4])
AC_CONFIG_AUX_DIR([build/aux])
AC_CONFIG_MACRO_DIRS([build/m4])

dnl The makefiles are for GNU make: they find tests by wildcard.
AM_INIT_AUTOMAKE([1.14 foreign nostdinc subdir-objects tar-ustar -Wall -Wno-portability])
AM_SILENT_RULES([yes])

AC_PROG_CC
AC_CANONICAL_HOST
AS_CASE([$host_os], [linux*], [],
        [AC_MSG_ERROR([mxengine needs Linux, for its futexes and file locks; this is $host_os])])
AC_CHECK_DECL([__LP64__], [], [AC_MSG_ERROR([mxengine needs a 64-bit system; $CC does not compile for one])],
              [#include <limits.h>])
AC_CHECK_DECL([__GLIBC__], [], [AC_MSG_ERROR([mxengine needs the GNU C library (glibc); $CC uses another])],
              [#include <limits.h>])
AC_CHECK_FUNC([_Fork], [], [AC_MSG_ERROR([mxengine needs glibc 2.34 or later])])
: "${ARFLAGS=cr}" "${AR_FLAGS=cr}"
AC_SUBST([ARFLAGS])
LT_INIT([pic-only])
AM_CONDITIONAL([INSTALL_SHARED], [test "$enable_shared" = yes])
AM_CONDITIONAL([INSTALL_STATIC], [test "$enable_static" = yes])

dnl Where the dynamic loader looks by itself. libtool has read ld.so.conf.
AC_SUBST([SYSTEM_LIBDIRS], ["/lib64 /usr/lib64 $sys_lib_dlsearch_path_spec"])

dnl MX_MISSING(WHAT, PACKAGE): notes a dependency that is not there, so that one message can name them all.
AC_DEFUN([MX_MISSING], [mx_missing="$mx_missing
  $1 (Debian package $2)"
mx_packages="$mx_packages $2"])

dnl MX_LIBRARY(VARIABLE, CANDIDATES, INCLUDES, STATEMENT, WHAT, PACKAGE): sets VARIABLE, unless the user has,
dnl to the first of the CANDIDATES with which STATEMENT links.
AC_DEFUN([MX_LIBRARY], [
AC_ARG_VAR([$1], [linker flags for $5])
AC_MSG_CHECKING([for $5])
mx_saved_libs=$LIBS
mx_found=no
AS_IF([test -n "$$1"], [set -- "$$1"], [set -- $2])
for mx_candidate; do
    LIBS="$mx_candidate $mx_saved_libs"
    AC_LINK_IFELSE([AC_LANG_PROGRAM([[$3]], [[$4]])], [mx_found=$mx_candidate; break])
done
LIBS=$mx_saved_libs
AC_MSG_RESULT([$mx_found])
AS_IF([test "$mx_found" = no], [MX_MISSING([$5], [$6])], [$1=$mx_found])
])

mx_missing=
mx_packages=

AC_ARG_VAR([LEMON], [the Lemon parser generator])
AC_CHECK_PROGS([LEMON], [lemon])
AS_IF([test -z "$LEMON"], [MX_MISSING([the Lemon parser generator], [lemon])])

AC_CHECK_TOOL([OBJCOPY], [objcopy])
AS_IF([test -z "$OBJCOPY"], [MX_MISSING([objcopy], [binutils])])

MX_LIBRARY([DB_LIBS], [-ldb-5.3 -ldb],
           [#include <db.h>
            #if DB_VERSION_MAJOR != 5 || DB_VERSION_MINOR != 3
            #error another version
            #endif],
           [DB_ENV *environment; return db_env_create(&environment, 0);],
           [Berkeley DB 5.3], [libdb5.3-dev])

MX_LIBRARY([READLINE_LIBS], [-lreadline "-lreadline -ltinfo"],
           [#include <stdio.h>
            #include <readline/readline.h>
            #if RL_VERSION_MAJOR < 8
            #error too old
            #endif],
           [rl_callback_sigcleanup();],
           [GNU Readline 8 or later], [libreadline-dev])

MX_LIBRARY([YAJL_LIBS], [-lyajl],
           [#include <yajl/yajl_parse.h>],
           [return yajl_config(yajl_alloc(0, 0, 0), yajl_allow_multiple_values, 1);],
           [YAJL 2], [libyajl-dev])

MX_LIBRARY([UNISTRING_LIBS], [-lunistring],
           [#include <uniwidth.h>],
           [return uc_width(0, "");],
           [libunistring], [libunistring-dev])

MX_LIBRARY([PCRE2_LIBS], [-lpcre2-8],
           [#define PCRE2_CODE_UNIT_WIDTH 8
            #include <pcre2.h>],
           [return pcre2_set_heap_limit(0, 0);],
           [PCRE2], [libpcre2-dev])

MX_LIBRARY([MD_LIBS], [-lmd],
           [#include <sys/types.h>
            #include <sha2.h>],
           [SHA2_CTX context; SHA256Init(&context);],
           [libmd], [libmd-dev])

MX_LIBRARY([NETTLE_LIBS], [-lnettle],
           [#include <nettle/pbkdf2.h>],
           [pbkdf2_hmac_sha256(0, 0, 1, 0, 0, 0, 0);],
           [Nettle], [nettle-dev])

dnl xxHash is compiled in from its header, so there is nothing to link.
AC_CHECK_DECL([XXH3_64bits_withSeed], [], [MX_MISSING([xxHash 0.8 or later], [libxxhash-dev])],
              [#include <xxhash.h>
               #if XXH_VERSION_NUMBER < 800
               #error too old
               #endif])

MX_LIBRARY([CUNIT_LIBS], [-lcunit],
           [#include <CUnit/CUnit.h>],
           [return CU_initialize_registry();],
           [CUnit], [libcunit1-dev])

dnl MX_OPTIONAL(NAME, WHAT, CHECKS): builds a part if the CHECKS find all that it needs. With --enable-NAME they must.
AC_DEFUN([MX_OPTIONAL], [
AC_ARG_ENABLE([$1], [AS_HELP_STRING([--disable-$1], [do not build $2, which is built if its libraries are there])])
mx_missing_before=$mx_missing
mx_packages_before=$mx_packages
AS_IF([test "$enable_$1" != no], [$3])
AS_IF([test "$mx_missing" = "$mx_missing_before"], [: "${enable_$1:=yes}"],
      [test "$enable_$1" != yes], [enable_$1=no mx_missing=$mx_missing_before mx_packages=$mx_packages_before])
])

MX_OPTIONAL([server], [mxserve],
            [MX_LIBRARY([OPENSSL_LIBS], ["-lssl -lcrypto"],
                        [#include <openssl/types.h>
                         #include <openssl/ssl.h>],
                        [return SSL_CTX_new(TLS_server_method()) == 0;],
                        [OpenSSL 3], [libssl-dev])])
AM_CONDITIONAL([BUILD_SERVER], [test "$enable_server" = yes])

dnl Later versions of libraft hide the members of struct raft that src/cluster/io.c needs.
AS_IF([test "$enable_server" = no], [enable_cluster=no])
MX_OPTIONAL([cluster], [mxserve's cluster],
            [MX_LIBRARY([RAFT_LIBS], [-lraft],
                        [#include <raft.h>],
                        [struct raft raft = { .log.offset = 0 };
                         struct raft_io io = { .async_work = 0 };
                         return raft_init(&raft, &io, 0, 1, "");],
                        [libraft 0.15], [libraft-dev])])
AM_CONDITIONAL([BUILD_CLUSTER], [test "$enable_cluster" = yes])

AS_IF([test -n "$mx_missing"], [AC_MSG_ERROR([mxengine needs what this machine lacks:$mx_missing
On Debian: sudo apt-get install$mx_packages])])

dnl Only the tests of the Python package need these. The system's Python is the one that has Debian's packages.
AC_ARG_VAR([PYTHON], [the Python whose package is tested])
AC_PATH_PROG([PYTHON], [python3], [], [/usr/bin$PATH_SEPARATOR$PATH])
mx_python_headers=$("$PYTHON" -c 'import sys, sysconfig
if sys.version_info >= (3, 11): print(sysconfig.get_path("include"))' 2>/dev/null)
AC_SUBST([PYTHON_CPPFLAGS], ["-isystem $mx_python_headers"])
AM_CONDITIONAL([HAVE_PYTHON], [test -f "$mx_python_headers/Python.h"])

dnl What the engine itself links. Readline is the shell's alone.
AC_SUBST([ENGINE_LIBS], ["$DB_LIBS $MD_LIBS $NETTLE_LIBS $PCRE2_LIBS $UNISTRING_LIBS $YAJL_LIBS -ldl -lm -lpthread"])

dnl YAJL's static library has a name of its own.
AC_CHECK_LIB([yajl_s], [yajl_parse], [mx_static_yajl=-lyajl_s], [mx_static_yajl=$YAJL_LIBS])
AC_SUBST([STATIC_LIBS], ["$(echo "$ENGINE_LIBS" | sed "s|$YAJL_LIBS|$mx_static_yajl|")"])

dnl Under -flto, GCC's partial link would yield bytecode, whose names objcopy cannot hide.
AS_CASE(["$CFLAGS $($CC --version)"], [*clang*], [],
        [*-flto*], [PARTIAL_LINK_FLAGS=-flinker-output=nolto-rel])
AC_SUBST([PARTIAL_LINK_FLAGS])

AC_CONFIG_FILES([Makefile])
AC_OUTPUT
