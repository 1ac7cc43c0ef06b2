Maximize
 + take_0
 + take_1
 + take_2
 + take_3
 + take_4
 + take_5
 + take_6
 + take_7
 + take_8
 + take_9
 + take_10
 + take_11
Subject To
 weight: take_0 + take_1 + take_2 + take_3 + take_4 + take_5 + take_6 + take_7 + take_8 + take_9 + take_10 + take_11 <= 24
 volume: take_0 + take_1 + take_2 + take_3 + take_4 + take_5 + take_6 + take_7 + take_8 + take_9 + take_10 + take_11 <= 24
Binaries
 take_0 take_1 take_2 take_3 take_4 take_5 take_6 take_7 take_8 take_9 take_10 take_11
End
