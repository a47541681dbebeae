all:
	$(MAKE) -C src/backend generated-headers
	for folder in common backend/storage/lmgr backend/storage/ipc; do $(MAKE) -C src/$$folder || exit; done

install:
	mkdir -p $(prefix)/bin
	cp -RL src/include $(prefix)
	printf '#!/bin/sh\n[ "$$1" != --includedir-server ] || exec echo %s\nexec %s "$$@"\n' \
		$(prefix)/include $(REAL_PG_CONFIG) >$(prefix)/bin/pg_config
	chmod 755 $(prefix)/bin/pg_config
