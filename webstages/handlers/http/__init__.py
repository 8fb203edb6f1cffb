"""DNS, sockets, TLS and HTTP, behind `Transport`.

`network` sends a request through urllib3's `pools`, whose sockets `dialling` opens to checked
addresses only. `metering` bounds each read in time and size, and decompresses the reply.
"""
