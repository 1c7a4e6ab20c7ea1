/* Waiting for other processes, of which there are none. */
#ifndef __SVM_SYS_WAIT_H
#define __SVM_SYS_WAIT_H

#include <signal.h>
#include <sys/types.h>

#define WNOHANG 1
#define WUNTRACED 2
#define WCONTINUED 8

#include <bits/status.h>

pid_t wait(int *), waitpid(pid_t, int *, int);

#endif
