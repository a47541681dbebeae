/*
 * features.h
 *	  What this operating system can do, for code that must not call it.
 */
#ifndef COMMON_FEATURES_H
#define COMMON_FEATURES_H

#ifdef __linux__
#define CAN_PIN true
#else
#define CAN_PIN false
#endif

#endif /* COMMON_FEATURES_H */
