# For src/test/modules/ of a PostgreSQL tree; add subdir() of this folder to the meson.build there.
# The lists of sources and of locks are read from the folder, as in the Makefile.

spin_name = 'test_spinlock_contention'
spin_shell = find_program('sh')
spin_lists = {}
foreach list, script : {
  'module': 'ls src/*/*.c src/*/*/*.c | grep -v /timed_loop.c',
  'client': 'ls client/*.c client/*/*.c src/common/*.c; printf "src/platform/%s " $(sed -n "s/^HOST_SOURCES = //p" client/client.mk)',
  'kinds': 'sed -n "s/^LOCK_KIND(\\(.*\\))/\\1/p" src/locks/list.h',
  'regress': 'sed -n "s/^REGRESS = //p" Makefile',
  'tap': 'ls $(sed -n "s/^SERVER_TAP_TESTS = //p" Makefile)',
  'scripts': 'ls *.control *.sql',
  'version': 'sed -n "s/^default_version = .\\(.*\\)./\\1/p" *.control',
}
  spin_lists += {list: run_command(spin_shell, '-c', 'cd "$0" && ' + script,
    meson.current_source_dir(), check: true).stdout().split()}
endforeach

spin_headers = meson.project_source_root() / 'src/include'
spin_compile = cc.cmd_array() + cppflags + get_option('c_args') + [
  '-I' + meson.project_build_root() / 'src/include', '-I' + spin_headers]
spin_facts = custom_target('spinlock_build_facts',
  output: ['build_facts.h', 'custom_paths.h'],
  command: ['env', 'COMPILE=' + ' '.join(spin_compile), spin_shell, files('tools/build-facts'),
    spin_headers, '@OUTPUT0@'],
  input: generated_headers + generated_backend_headers,
  build_always_stale: true,
)
spin_includes = include_directories('.', 'src')

# Each lock gets its own copy of the timed loop.
spin_loops = []
foreach kind : spin_lists['kinds']
  spin_loops += static_library('spinlock_loop_' + kind, 'src/operations/timed_loop.c', spin_facts,
    c_args: ['-DLOCK_NAME=' + kind, '-DLOCK_HEADER="locks/@0@.h"'.format(kind)],
    include_directories: spin_includes,
    dependencies: backend_mod_code,
    gnu_symbol_visibility: 'hidden',
    pic: true,
    kwargs: internal_lib_args,
  )
endforeach

test_install_libs += shared_module(spin_name, spin_name + '.c', spin_lists['module'], spin_facts,
  c_args: ['-DLOCK_COPIES='],
  include_directories: spin_includes,
  link_whole: spin_loops,
  kwargs: pg_test_mod_args,
)
test_install_data += files(spin_lists['scripts'])

testprep_targets += executable('spinbench', spin_lists['client'], spin_facts,
  c_args: ['-DSPINBENCH_VERSION="@0@"'.format(spin_lists['version'][0])],
  include_directories: [spin_includes, include_directories('client')],
  dependencies: [frontend_code, libpq],
  kwargs: default_bin_args + {'install': false},
)

tests += {
  'name': spin_name,
  'sd': meson.current_source_dir(),
  'bd': meson.current_build_dir(),
  'regress': {
    'sql': spin_lists['regress'],
    'regress_args': ['--load-extension=' + spin_name],
  },
  'tap': {
    'tests': spin_lists['tap'],
    'env': {'PERL5LIB': meson.current_source_dir() / 't/lib'},
    'test_kwargs': {'is_parallel': false},
  },
}
