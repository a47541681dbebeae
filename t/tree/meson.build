project('stand-in', 'c')
