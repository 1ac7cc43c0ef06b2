Maximize
 + 28 sold_0 - 4 order_0
 + 12 sold_1 - 3 order_1
 + 35 sold_2 - 5 order_2
 + 12 sold_3 - 2 order_3
 + 10 sold_4 - 2 order_4
 + 20 sold_5 - 4 order_5
 + 18 sold_6 - 3 order_6
 + 6 sold_7 - 2 order_7
Subject To
 stock_0: sold_0 - order_0 <= 0
 stock_1: sold_1 - order_1 <= 0
 stock_2: sold_2 - order_2 <= 0
 stock_3: sold_3 - order_3 <= 0
 stock_4: sold_4 - order_4 <= 0
 stock_5: sold_5 - order_5 <= 0
 stock_6: sold_6 - order_6 <= 0
 stock_7: sold_7 - order_7 <= 0
 budget: 4 order_0 + 3 order_1 + 5 order_2 + 2 order_3 + 2 order_4 + 4 order_5 + 3 order_6 + 2 order_7 <= 1625
Bounds
 sold_0 <= 50
 sold_1 <= 50
 sold_2 <= 50
 sold_3 <= 50
 sold_4 <= 50
 sold_5 <= 50
 sold_6 <= 50
 sold_7 <= 50
End
