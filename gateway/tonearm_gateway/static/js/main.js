import { startAnalyse } from "./analyse/view.js";
import { startCatalog } from "./catalog/view.js";
import { startDropping } from "./common/dropping.js";
import { startKey } from "./common/key.js";
import { startNavigation } from "./common/navigation.js";
import { startLibrary } from "./library/view.js";
import { startListen } from "./listen/view.js";
import { startScan } from "./scan/view.js";
import { startTables } from "./tables/view.js";

startKey();
startDropping();
startAnalyse(startLibrary());
startListen();
startScan();
startCatalog();
startTables();
startNavigation();
