/* mxci --metrics: the state of queues and subscriptions, for Prometheus. */
#ifndef SHELL_METRICS_H
#define SHELL_METRICS_H

#include "shell/core/shell.h"

enum exit_status metrics_run(struct shell *shell);

#endif
