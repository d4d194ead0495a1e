suites += {'tape': files('test_numbers.c', 'test_tape.c')}
