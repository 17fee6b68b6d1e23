// Lines of script that each do much of one thing, so that its cost can be told from the others'.
const times = (count, code) => code.repeat(count);
const GLOBALS = Array.from({ length: 120 }, (_, index) => `g${index}=${index}`).join();

const LINES = [
  "",
  times(20, "a;"),
  times(20, "g119;"),
  times(20, "g60=g61;"),
  times(20, "p;"),
  times(20, "1;"),
  times(20, "p=12345;"),
  times(20, "p=1234.56789;"),
  times(20, "p=q+r;"),
  times(10, "p=x*x+x/y-x;"),
  times(10, "p=q<r&&q>=0||r===3;"),
  times(10, "p=(q>>2&7|r<<1)^q;"),
  times(20, "q++,q--;"),
  times(20, "p=!q;"),
  times(10, "p=q>r?x*x+y*y+x:y;"),
  times(10, "q>r&&(p=x*x+y*y+x*y+z(x,y));"),
  times(10, "if(q>r){p=x*x+y*y+x*y;p=z(x,y)+z(x,y)}"),
  times(10, "if(q<r){p=1}else{p=x*x+y*y+x*y;p=z(x,y)+z(x,y)}"),
  times(5, "switch(r){case 0:p=x+y;break;case 1:p=x-y;break;case 2:p=1;break;case 3:p=x*y;break;default:p=0}"),
  times(5, "try{p=q}catch(e){p=x+y}"),
  times(10, 'p="a long text, which is only read and then dropped again";'),
  times(10, 'p=t+","+q;'),
  "for(p=0;p<20;p++){}",
  "for(p=0;p<20;p++)r=2;",
  "p=20;while(p--){r=2;r=2}",
  times(10, "n();"),
  times(10, "z(x,y);"),
  times(10, "w(1,2,3,4,5);"),
  times(10, "k();"),
  times(5, "(function(u){return u+1})(p);"),
  times(5, "p=function(){p=x*x+y*y+x*y;p=z(x,y)+z(x,y);p=x*x+y*y+x*y};"),
  times(20, "o.c;"),
  times(10, "o.d=o.c;"),
  times(20, "l[5];"),
  times(10, "f[5]=f[q];"),
  times(10, "p=l.length;"),
  times(10, "p=[q,r,x,y];"),
  times(10, "p={a:q,b:r};"),
  times(10, "l.push(q);l.pop();"),
  times(10, "l.push(q);l.shift();"),
  times(5, "l.indexOf(-1);"),
  times(5, "l.slice();"),
  times(5, "l.concat(l);"),
  times(3, "l.join();"),
  times(3, "[123456789,1234567,q].join();"),
  times(3, '"12345678,123,4,567890,1".split(",");'),
  times(10, 't.indexOf("!");'),
  times(10, '"ab".indexOf("!");'),
  times(10, "t.charCodeAt(3);"),
  times(10, "t.substring(2,40);"),
  times(10, "v.setFloat64(0,x,true);"),
  times(5, "btoa(t);"),
  times(5, 'btoa("ab");'),
  times(5, 'atob("AAAAAAAAAAAAAAAAAAAAAAAA");'),
  times(5, "E.CRC32(t);"),
  times(5, "E.toString(b);"),
  times(5, "b.set(t);"),
  times(5, "E.sum(l);"),
  times(10, "Math.floor(x);"),
  times(10, "Math.min(x,y);"),
  times(10, "m(x);"),
  times(10, "isFinite(x);"),
  times(2, "Math.sin(x);Math.exp(x);Math.log(x);Math.sqrt(x);"),
  times(10, "getTime();"),
  times(5, 'analogRead("D26");'),
  times(5, 'analogWrite("D2",.3,{freq:1000});'),
  times(10, 'digitalWrite("D3",1);'),
  times(5, "clearTimeout(setTimeout(n,100));"),
  times(5, "changeInterval(i,1e6);"),
  times(2, "setTimeout(n,1);") + "setTimeout(n,10);setTimeout(n,20);setTimeout(n,30);",
  times(2, 's.send([0,0,0,0],"D9");'),
  times(10, 's.send([0],"D9");'),
  times(2, 'USB.write("a");'),
  "USB.write(t);USB.write(t);",
];

const SETUP =
  'var a=1,x=1.37,y=2.71,o={a:1,b:2,c:3,d:4},l=[1,2,3,4,5,6,7,8,9,10,11,12],t="' +
  times(6, "01234567") +
  '",f=new Float64Array(12),b=new Uint8Array(48),v=new DataView(b.buffer),m=Math.floor,i=setInterval(getTime,1e6);' +
  "function n(){}function z(a,b){return a}function w(a,b,c,d,e){var f,g,h}" +
  "var k=function(){var u=1,j=2;return function(){u=j;a=u}}();" +
  'var s=new SPI();s.setup({sck:"D6",miso:"D7"});';

const repeated = (line, globals) => `${SETUP}${globals}setInterval(function(){var p=0,q=1,r=2;${line}},100)`;

/** Each runs its line ten times a second. */
export const SNIPPETS = [
  ...LINES.map((line) => [line.slice(0, 40), repeated(line, `var ${GLOBALS};`)]),
  // These search the globals.
  ...LINES.filter((line) => /length|push|charCodeAt|Math|Float|getTime|Write|CRC/.test(line)).map((line) => [
    `with few globals: ${line.slice(0, 22)}`,
    repeated(line, ""),
  ]),
  ["many timers", `${SETUP}${times(20, "setInterval(n,1e6);")}setInterval(n,5)`],
  ["few timers", `${SETUP}setInterval(n,5)`],
];
