if BUILD_CLUSTER
cluster_sources = \
	src/cluster/applier.c src/cluster/applier.h \
	src/cluster/cluster.c src/cluster/cluster.h \
	src/cluster/copy.c src/cluster/copy.h \
	src/cluster/io.c src/cluster/io.h \
	src/cluster/link.c src/cluster/link.h \
	src/cluster/log_file.c src/cluster/log_file.h \
	src/cluster/machine.c src/cluster/machine.h \
	src/cluster/members.c src/cluster/members.h \
	src/cluster/message.c src/cluster/message.h \
	src/cluster/status.c src/cluster/status.h \
	src/cluster/transport.c src/cluster/transport.h
dist_man_MANS += man/mxcluster.7
else
cluster_sources = src/cluster/absent.c src/cluster/cluster.h
endif
