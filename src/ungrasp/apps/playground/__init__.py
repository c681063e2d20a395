"""The playground: a page that asks questions over a socket, and the library's answers to them."""
