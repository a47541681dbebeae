/*
 * plot_parts.h
 *	  The panels of a plot.  Each is the body of a gnuplot script.
 */
#ifndef REPORT_PLOT_PARTS_H
#define REPORT_PLOT_PARTS_H

#include "report/phrases.h"

typedef struct Panel
{
	const char *title;
	int height; /* in pixels */
	const char *script;
} Panel;

typedef LIST_OF(Panel) Panels;

/* plot.c */
extern const char *quoted(const char *text);
extern const char *result_origin(const Results *results, const Result *result);

/* plot_lines.c: by workers, and by percentile. */
extern void add_throughput_panels(Panels *panels, const Results *results);
extern void add_simulation_panels(Panels *panels, const Results *results);
extern void add_waits_panel(Panels *panels, const Results *results);

/* plot_changes.c: each row's interval, and a map for each grid of workloads. */
extern void add_changes_panel(Panels *panels, const Results *results);
extern void add_map_panels(Panels *panels, const Results *results);

/* plot_sharing.c: the bytes of cache lines, for results that have only counts. */
extern void add_sharing_panels(Panels *panels, const Results *results);

#endif /* REPORT_PLOT_PARTS_H */
