# mxserve links the static library, as mxci does. The fuzz target links the rest of its files.
server_sources = \
	$(cluster_sources) \
	src/net/address.c src/net/address.h \
	src/net/bytes.c src/net/bytes.h \
	src/net/log.c src/net/log.h \
	src/net/monotonic.h \
	src/server/clients.c src/server/clients.h \
	src/server/listen.c src/server/listen.h \
	src/server/login.c src/server/login.h \
	src/server/options.c src/server/options.h \
	src/server/scram.c src/server/scram.h \
	src/server/session/alter_cluster.c \
	src/server/session/command.c src/server/session/command.h \
	src/server/session/copy.c src/server/session/copy.h \
	src/server/session/copy_in.c \
	src/server/session/copy_out.c \
	src/server/session/cursor.c \
	src/server/session/portal.c src/server/session/portal.h \
	src/server/session/protocol.c src/server/session/protocol.h \
	src/server/session/rows.c src/server/session/rows.h \
	src/server/session/session.c src/server/session/session.h \
	src/server/session/transaction.c \
	src/server/session/words.c src/server/session/words.h \
	src/server/wire/decode.c \
	src/server/wire/encode.c \
	src/server/wire/report.c src/server/wire/report.h \
	src/server/wire/types.c src/server/wire/types.h \
	src/server/wire/wire.c src/server/wire/wire.h

if BUILD_SERVER
bin_PROGRAMS += mxserve
dist_man_MANS += man/mxserve.1
endif
mxserve_SOURCES = src/server/main.c $(server_sources)
mxserve_LDADD = libmxengine.a $(ENGINE_LIBS) $(OPENSSL_LIBS) $(RAFT_LIBS)
server_objects = $(patsubst %.c,%.$(OBJEXT),$(filter %.c,$(server_sources)))
