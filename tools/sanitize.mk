# R's make reads this after its own settings, for `make sanitize`.
CFLAGS = -g -O1 -fno-omit-frame-pointer -fsanitize=address,undefined,float-cast-overflow -fno-sanitize-recover=all
LDFLAGS += -fsanitize=address,undefined
