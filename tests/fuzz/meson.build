suites += {'round-trip': files('round_trips.c')}

# The sandbox needs a linker with `--wrap`, which macOS has not.
if not cc.has_link_argument('-Wl,--wrap=fork')
  subdir_done()
endif

targets = files(
  'adb.c',
  'bytecode.c',
  'decision.c',
  'device.c',
  'flow.c',
  'fuzz.c',
  'lines.c',
  'mcp.c',
  'model.c',
  'results.c',
  'sandbox.c',
  'screen.c',
  'tape.c',
  'view.c',
  'workflow.c',
)
wraps = []
foreach name : '''open64 fopen64 opendir mkdir unlink remove rename sqlite3_open sqlite3_open_v2 dlopen socket
    fork posix_spawn posix_spawnp rt_dynamic_load
    rt_now rt_watch_sleep rt_stream_connect rt_stream_write
    rt_stream_poll rt_stream_need rt_phone_open rt_phone_state'''.split()
  wraps += '-Wl,--wrap=' + name
endforeach

suites += {'fuzz': targets + files('replay.c')}
link_args += {'fuzz': wraps}

# Only `./dev bench fuzz` builds this, with clang.
executable(
  'fuzz',
  targets + files('main.c'),
  dependencies: core,
  link_args: wraps + '-fsanitize=fuzzer',
  build_by_default: false,
)
