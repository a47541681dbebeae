/*
 * progress_bar.h
 *	  How far an experiment has got, where standard error is a terminal.
 */
#ifndef CLI_PROGRESS_BAR_H
#define CLI_PROGRESS_BAR_H

#include "common/experiment.h"

/* Both do nothing for NULL. */
extern void show_progress(const Experiment *experiment);
extern void clear_progress(const Experiment *experiment);

#endif /* CLI_PROGRESS_BAR_H */
