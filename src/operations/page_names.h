/*
 * page_names.h
 *	  Tells the tracer or the simulator which page is in each buffer.
 */
#ifndef OPERATIONS_PAGE_NAMES_H
#define OPERATIONS_PAGE_NAMES_H

extern void name_pages_in_buffers(void);

#endif /* OPERATIONS_PAGE_NAMES_H */
