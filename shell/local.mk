# mxci links the static library, in which only the public calls can be reached. So it also runs from the build
# tree as it is, with no libtool wrapper.
bin_PROGRAMS += mxci
mxci_LDADD = libmxengine.a $(ENGINE_LIBS) $(READLINE_LIBS) $(YAJL_LIBS)
mxci_SOURCES = \
	shell/main.c \
	shell/maintenance.c shell/maintenance.h \
	shell/metrics.c shell/metrics.h \
	shell/options.c shell/options.h \
	shell/base/buffer.h \
	shell/base/clock.h \
	shell/base/interrupt.c shell/base/interrupt.h \
	shell/base/macros.h \
	shell/base/name.c shell/base/name.h \
	shell/base/params.c shell/base/params.h \
	shell/base/process.c shell/base/process.h \
	shell/base/text.c shell/base/text.h \
	shell/command/commands.h \
	shell/command/describe.c \
	shell/command/help.c \
	shell/command/log.c shell/command/log.h \
	shell/command/manual.c shell/command/manual.h \
	shell/command/prepared.c shell/command/prepared.h \
	shell/command/settings.c \
	shell/command/system.c \
	shell/command/top.c \
	shell/command/top_sample.c shell/command/top_sample.h \
	shell/completion/candidates.c shell/completion/candidates.h \
	shell/completion/completion.c shell/completion/completion.h \
	shell/completion/words.c shell/completion/words.h \
	shell/core/command.c shell/core/command.h \
	shell/core/lock_notice.c shell/core/lock_notice.h \
	shell/core/report.c shell/core/report.h \
	shell/core/scan.c shell/core/scan.h \
	shell/core/screen.c shell/core/screen.h \
	shell/core/shell.h \
	shell/core/source.c shell/core/source.h \
	shell/dump/cursor.c shell/dump/cursor.h \
	shell/dump/dump.c shell/dump/dump.h \
	shell/dump/insert.c shell/dump/insert.h \
	shell/dump/literal.c shell/dump/literal.h \
	shell/dump/restore.c shell/dump/restore.h \
	shell/format/box.c \
	shell/format/csv.c \
	shell/format/format.c shell/format/format.h \
	shell/format/json.c \
	shell/format/line.c \
	shell/format/lookahead.c shell/format/lookahead.h \
	shell/format/markdown.c \
	shell/format/mxci.c \
	shell/format/tsv.c \
	shell/import/date.c \
	shell/import/header.c \
	shell/import/import.c shell/import/import.h \
	shell/import/input.c shell/import/input.h \
	shell/import/json.c \
	shell/import/load.c shell/import/load.h \
	shell/import/number.c \
	shell/import/options.c \
	shell/import/record.c shell/import/record.h \
	shell/import/span.h \
	shell/import/table.c shell/import/table.h \
	shell/import/total.c \
	shell/import/value.c shell/import/value.h \
	shell/output/output.c shell/output/output.h \
	shell/output/pager.c shell/output/pager.h \
	shell/output/pipe.c shell/output/pipe.h \
	shell/output/progress.c shell/output/progress.h \
	shell/session/dispatch.c shell/session/dispatch.h \
	shell/session/obey.c shell/session/obey.h \
	shell/session/reader.c shell/session/reader.h \
	shell/session/recall.c shell/session/recall.h \
	shell/session/session.c shell/session/session.h \
	shell/sql/rows.c shell/sql/rows.h \
	shell/sql/sql.c shell/sql/sql.h \
	shell/sql/statistics.c shell/sql/statistics.h \
	shell/terminal/exit_prompt.c \
	shell/terminal/fc.c shell/terminal/fc.h \
	shell/terminal/history_file.c shell/terminal/history_file.h \
	shell/terminal/terminal.c shell/terminal/terminal.h \
	shell/worker/error_tail.c shell/worker/error_tail.h \
	shell/worker/jobs.c shell/worker/jobs.h \
	shell/worker/row.c shell/worker/row.h \
	shell/worker/supervisor.c shell/worker/supervisor.h \
	shell/worker/worker.c shell/worker/worker.h

# HELP has its syntax and examples from the manual.
BUILT_SOURCES += shell/command/manual.inc
CLEANFILES += shell/command/manual.inc
EXTRA_DIST += shell/command/manual.awk
shell/command/manual.inc: shell/command/manual.awk man/mxsql.7 man/mxfunctions.7
	@$(MKDIR_P) $(@D)
	$(AM_V_GEN)$(AWK) -f $^ >$@.tmp && mv $@.tmp $@
shell/command/manual.$(OBJEXT): shell/command/manual.inc
