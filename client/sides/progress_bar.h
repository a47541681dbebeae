/*
 * progress_bar.h
 *	  How far an experiment has got, where standard error is a terminal.
 */
#ifndef SIDES_PROGRESS_BAR_H
#define SIDES_PROGRESS_BAR_H

#include "common/experiment.h"

/* Both do nothing for NULL. */
extern void show_progress(const Experiment *experiment);
extern void clear_progress(const Experiment *experiment);

#endif /* SIDES_PROGRESS_BAR_H */
